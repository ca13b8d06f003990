"""Pages and their images in a WARC file. Nothing is fetched."""

import gzip
import io
import mmap
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stderr, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from w3lib.encoding import html_to_unicode
from w3lib.url import safe_url_string
from warcio.archiveiterator import WARCIterator
from warcio.bufferedreaders import BufferedReader

from cutline.errors import SourceError
from cutline.page.addresses import absolute
from cutline.page.markup import read_html
from cutline.sources.page import MAX_FILE_BYTES, TOO_LARGE, OpenPage, inline_image, is_html

_RECORD_START = re.compile(rb"\x1f\x8b\x08|WARC/[01]\.\d+\r?\n")
_MOST_HOPS = 10


@dataclass(frozen=True)
class Listed:
    offset: int
    url: str | None
    """None where the file is damaged."""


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
    return Archive(path.open("rb"))


class Archive:
    def __init__(self, file: IO[bytes]) -> None:
        self.pages: list[Listed] = []
        self._file = file
        self._bodies: dict[str, int] = {}
        """Offsets by address, and by digest."""
        self._pointers: dict[str, str] = {}
        """Redirects, and records that only say that they repeat another."""
        if self._is_packed_whole():
            self._file = _unpacked(file)
        self._read_through()

    def page(self, offset: int) -> OpenPage:
        url, media_type, body = self._read(offset)
        return OpenPage(read_html(html_to_unicode(media_type, body)[1], url), self._image)

    def _image(self, picture: int, url: str) -> bytes | None:
        if url.startswith("data:"):
            return inline_image(url)
        key = _key(url)
        for _ in range(_MOST_HOPS):
            if key in self._bodies:
                with suppress(SourceError):
                    return self._read(self._bodies[key])[2]
            if not (key := self._pointers.get(key, "")):
                break
        return None

    def _read(self, offset: int) -> tuple[str, str, bytes]:
        with self._records_from(offset) as records:
            record = next(records)
            body = record.content_stream().read(MAX_FILE_BYTES + 1)
        encoding = _header(record, "Content-Encoding").lower().removeprefix("x-")
        if encoding not in ("", "identity", "none", *BufferedReader.get_supported_decompressors()):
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
        digest = field("WARC-Payload-Digest", "")
        if status.startswith("3") and (target := _header(record, "Location")):
            self._pointers[_key(url)] = _key(absolute(url, target))
        elif record.rec_type == "revisit":
            earlier = field("WARC-Refers-To-Target-URI")
            self._pointers[_key(url)] = _key(earlier.strip("<>")) if earlier else digest
        elif record.rec_type in ("response", "resource") and status == "200" and url:
            self._bodies[_key(url)] = self._bodies[digest or _key(url)] = offset
            if is_html(_header(record, "Content-Type")):
                self.pages.append(Listed(offset, url))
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


def _address(record: Any) -> str:
    return str(record.rec_headers.get_header("WARC-Target-URI", ""))


def _header(record: Any, name: str) -> str:
    return str((record.http_headers or record.rec_headers).get_header(name, ""))


def _key(url: str) -> str:
    """A page may write a space or an umlaut where the crawler wrote its escape."""
    with suppress(ValueError):
        return safe_url_string(url.partition("#")[0])
    return url
