"""Pages and their images in a WARC file. Nothing is fetched."""

import gzip
import io
import mmap
import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from compression import zstd
from contextlib import closing, contextmanager, redirect_stderr, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache, partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from w3lib.encoding import html_to_unicode
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader

from cutline.errors import SourceError
from cutline.page.addresses import absolute
from cutline.page.markup import read_html
from cutline.sources.page import MAX_FILE_BYTES, TOO_LARGE, OpenPage, inline_image, is_html
from cutline.urls import escaped

_RECORD_START = re.compile(rb"\x1f\x8b\x08|WARC/[01]\.\d+\r?\n")
_MOST_HOPS = 10
_PLAIN = ("", "identity", "none")
_ZSTD_START = b"\x28\xb5\x2f\xfd"


@dataclass(frozen=True)
class Listed:
    offset: int
    url: str | None
    """None where the file is damaged."""


@dataclass(frozen=True)
class Capture:
    time: float
    offset: int
    pointer: str | None = None
    """The address or digest that a redirect or a revisit points to."""

    def distance_from(self, page: Capture) -> tuple[float, bool, int]:
        """Within one second, a crawler fetches a page's images after it."""
        return abs(self.time - page.time), self.offset < page.offset, abs(self.offset - page.offset)


def open_archive(path: Path) -> Archive:
    """Each process reads a file through once, however many of its pages it is given."""
    try:
        status = path.stat()
        return _cached_archive(path, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise SourceError((error.strerror or str(error)).lower()) from error


@lru_cache(maxsize=2)
def _cached_archive(path: Path, size: int, changed: int) -> Archive:
    if not size:
        raise SourceError("the file is empty")
    is_package = path.suffix.lower() == ".wacz"
    return Archive(_joined(path) if is_package else path.open("rb"))


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        self.pages: list[Listed] = []
        self._file = file
        self._captures: defaultdict[str, list[Capture]] = defaultdict(list)
        """By address, and by digest."""
        self._times: dict[int, float] = {}
        """Of the pages."""
        if self._is_packed_whole():
            self._file = _unpacked(file)
        self._read_through()

    def page(self, offset: int) -> OpenPage:
        url, media_type, body = self._read(offset)
        snapshot = read_html(html_to_unicode(media_type, body)[1], url)
        return OpenPage(snapshot, partial(self._image, Capture(self._times[offset], offset)))

    def _image(self, page: Capture, picture: int, url: str) -> bytes | None:
        """As it was captured nearest to its page."""
        if url.startswith("data:"):
            return inline_image(url)
        key, passed = escaped(url), set[Capture]()
        for _ in range(_MOST_HOPS):
            left = (one for one in self._captures.get(key, ()) if one not in passed)
            if not (nearest := min(left, key=lambda one: one.distance_from(page), default=None)):
                break
            passed.add(nearest)
            if nearest.pointer is not None:
                key = nearest.pointer if nearest.pointer in self._captures else key
                continue
            with suppress(SourceError):
                return self._read(nearest.offset)[2]
        return None

    def _read(self, offset: int) -> tuple[str, str, bytes]:
        with self._records_from(offset) as records:
            record = next(records)
            encoding = _header(record, "Content-Encoding").lower().removeprefix("x-")
            body = record.content_stream().read(MAX_FILE_BYTES + 1)
            # Some crawlers store the body unpacked, and leave the header as it was.
            if encoding == "zstd" and body.startswith(_ZSTD_START):
                body = zstd.ZstdFile(io.BytesIO(body)).read(MAX_FILE_BYTES + 1)
        if encoding not in (*_PLAIN, "zstd", *BufferedReader.get_supported_decompressors()):
            raise SourceError(f"it is compressed with {encoding}, which Cutline cannot unpack")
        if len(body) > MAX_FILE_BYTES:
            raise SourceError(TOO_LARGE)
        return _address(record), _header(record, "Content-Type"), body

    def _read_through(self) -> None:
        with mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            offset, is_lost = 0, False
            while offset < len(content):
                try:
                    offset, is_lost = self._note_record(offset), False
                except SourceError:
                    if not is_lost and content[offset : offset + 100].strip(b"\0\r\n"):
                        self.pages.append(Listed(offset, None))
                    found = _RECORD_START.search(content, offset + 1)
                    offset, is_lost = found.start() if found else len(content), True

    def _note_record(self, offset: int) -> int:
        """Returns where the next one starts."""
        with self._records_from(offset) as records:
            record = next(records)
            records.read_to_end()
            # warcio lets a record pass that is cut short, or longer than it says.
            unpacker = records.reader.decompressor
            if record.raw_stream.limit or records.err_count or (unpacker and not unpacker.eof):
                raise EOFError
        url, field = _address(record), record.rec_headers.get_header
        status = record.http_headers.get_statuscode() if record.http_headers else "200"
        digest, time = field("WARC-Payload-Digest", ""), _seconds(field("WARC-Date", ""))
        captures = self._captures[escaped(url)]
        if status.startswith("3") and (target := _header(record, "Location")):
            captures.append(Capture(time, offset, escaped(absolute(url, target))))
        elif record.rec_type == "revisit":
            earlier = escaped(field("WARC-Refers-To-Target-URI", url).strip("<>"))
            is_by_digest = digest in self._captures or earlier == escaped(url)
            captures.append(Capture(time, offset, digest if is_by_digest else earlier))
        elif record.rec_type in ("response", "resource") and status == "200" and url:
            captures.append(Capture(time, offset))
            if digest:
                self._captures[digest] = [Capture(time, offset)]
            if is_html(_header(record, "Content-Type")):
                self.pages.append(Listed(offset, url))
                self._times[offset] = time
        return max(int(records.offset), offset + 1)

    def _is_packed_whole(self) -> bool:
        """As the `gzip` command leaves it. Crawlers pack each record by itself."""
        with suppress(SourceError), self._records_from(0) as records:
            next(records)
            records.read_to_end()
            return bool(records.reader.decompressor and records.next_line)
        return False

    @contextmanager
    def _records_from(self, offset: int) -> Iterator[Any]:
        self._file.seek(offset)
        try:
            # warcio prints what it stumbles over.
            with redirect_stderr(io.StringIO()), closing(WARCIterator(self._file)) as records:
                yield records
        except Exception as error:  # And it has no one kind of error for it.
            raise SourceError("the record is damaged") from error


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    plain = TemporaryFile()  # noqa: SIM115
    file.seek(0)
    with file, suppress(EOFError, zlib.error, gzip.BadGzipFile):  # What came before is of use.
        shutil.copyfileobj(gzip.GzipFile(fileobj=file), plain)
    plain.flush()
    return plain


def _joined(package: Path) -> IO[bytes]:
    """The WARC files of a WACZ file, one after another."""
    joined = TemporaryFile()  # noqa: SIM115
    try:
        with zipfile.ZipFile(package) as parts:
            for name in sorted(parts.namelist()):
                if name.startswith("archive/") and name.endswith((".warc", ".warc.gz")):
                    shutil.copyfileobj(parts.open(name), joined)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise SourceError("not a whole WACZ file") from error
    if not joined.tell():
        raise SourceError("this WACZ file holds no WARC file")
    joined.flush()
    return joined


def _seconds(date: str) -> float:
    with suppress(ValueError):
        return datetime.fromisoformat(date).replace(tzinfo=UTC).timestamp()
    return 0


def _address(record: Any) -> str:
    return str(record.rec_headers.get_header("WARC-Target-URI", ""))


def _header(record: Any, name: str) -> str:
    return str((record.http_headers or record.rec_headers).get_header(name, ""))
