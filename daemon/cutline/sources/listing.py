"""From what the user names to the single pages and images in it."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from msgspec import Struct

from cutline.errors import SourceError
from cutline.sources.saved import PAGE_SUFFIXES
from cutline.sources.unread import why_not_file
from cutline.urls import without_login

_WARC_SUFFIXES = (".warc", ".warc.gz", ".wacz")

_MOST_KINDS_NAMED = 8
_IMAGE = re.compile(r"\.(jpe?g|jfif|a?png|webp|avif|gif|svgz?|bmp|tiff?|ico|hei[cf]|hif)$", re.I)
# Hidden files, and what systems and file servers keep for themselves: thumbnails and deleted files.
_UNSEEN = re.compile(
    r"\.|(?:@eaDir|@__thumb|@Recycle|#recycle|#snapshot|\$RECYCLE\.BIN|__MACOSX)$", re.I
)
# "Save page as" names the folder beside a page in the browser's language.
_COMPANION = re.compile(
    r"[-_. ](files|Dateien|fichiers|archivos|arquivos|bestanden|file|pliki|filer|soubory)$"
)


class Source(Struct, frozen=True):
    name: str
    """As the user gave it but for a login, or the address of a page in a WARC file."""
    location: str = ""
    """A URL or an absolute path."""
    offset: int | None = None
    """Of a record in a WARC file."""
    error: str | None = None
    root: str | None = None
    """The folder whose files a saved page may use, if not its own."""
    site: frozenset[int] = frozenset()
    """What its site's other pages tell: a `SiteProfile`."""

    @property
    def address(self) -> str:
        """What leads back to it from anywhere."""
        return without_login(as_unicode(self.location)) if self.offset is None else self.name


def is_web_address(source: str) -> bool:
    return source.lower().startswith(("http://", "https://"))


def is_archive(path: Path) -> bool:
    return path.name.lower().endswith(_WARC_SUFFIXES)


def path_of(source: str) -> Path:
    path = url2pathname(urlsplit(source).path) if source.startswith("file:") else source
    return Path(os.path.abspath(path))  # noqa: PTH100, since links are to stay as they are.


def sources_in(given: str, root: str | None = None) -> Iterator[Source]:
    name = without_login(as_unicode(given))
    if is_web_address(given):
        yield Source(name, given)
        return
    try:
        path = path_of(given)
        path.stat()
        if path.is_dir():
            yield from _in_folder(
                str(path) if given.startswith("file:") else given, root or str(path)
            )
        elif is_archive(path):
            yield from _in_warc(name, path)
        else:
            yield Source(name, str(path), root=root)
    except OSError as error:
        yield Source(name, error=(error.strerror or "cannot be read").lower())
    except (SourceError, ValueError) as error:
        yield Source(name, error=str(error))


def _in_folder(given: str, root: str) -> Iterator[Source]:
    others: Counter[str] = Counter()
    if not (paths := list(_files_in(Path(given), others))):
        raise SourceError("the folder holds no saved page, image or WARC file")
    if others:
        kinds = [f"{count:,} {kind}" for kind, count in others.most_common(_MOST_KINDS_NAMED)]
        logging.getLogger(__name__).warning(
            "%s: not read, as they are not named like pages, images or WARC files: %s",
            given,
            ", ".join(kinds + ["and more"] * (len(others) > _MOST_KINDS_NAMED)),
        )
    for path in paths:
        yield from sources_in(str(path), root)


def _files_in(folder: Path, others: Counter[str]) -> Iterator[Path]:
    """Also those whose pictures cannot be read, to be reported in their turn."""
    entries = sorted(entry for entry in folder.iterdir() if not _UNSEEN.match(entry.name))
    pages = {entry.stem for entry in entries if entry.name.lower().endswith(PAGE_SUFFIXES)}
    for entry in entries:
        if not entry.is_dir():
            is_known = entry.name.lower().endswith(PAGE_SUFFIXES + _WARC_SUFFIXES)
            has_pictures = is_known or _IMAGE.search(entry.name) or why_not_file(entry.name)
            if has_pictures and not entry.is_fifo():
                yield entry
            else:
                others[entry.suffix.lower() or "without an ending"] += 1
        elif entry.is_symlink():
            others["linked folder"] += 1
        elif not _is_companion(entry.name, pages):
            try:
                yield from _files_in(entry, others)
            except OSError:
                yield entry


def _is_companion(name: str, pages: set[str]) -> bool:
    found = _COMPANION.search(name)
    return found is not None and name[: found.start()] in pages


def _in_warc(name: str, path: Path) -> Iterator[Source]:
    from cutline.sources.warc import open_archive

    if not (pages := open_archive(path).pages):
        raise SourceError("the archive holds no web page")
    for page in pages:
        if page.url is None:
            yield Source(f"{name}#{page.offset}", error="not a WARC record, or a damaged one")
        else:
            yield Source(without_login(as_unicode(page.url)), str(path), page.offset)


def as_unicode(name: str) -> str:
    """A file's name need not be valid Unicode, but JSON must be."""
    return name.encode(errors="replace").decode()
