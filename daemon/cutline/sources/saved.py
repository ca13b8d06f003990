"""Saved pages: HTML with the files in its folder, or an MHTML archive."""

import mimetypes
from contextlib import suppress
from functools import partial
from pathlib import Path

from isal import isal_zlib  # Twice as fast as zlib.
from w3lib.encoding import html_to_unicode

from cutline.errors import SourceError
from cutline.sources.mhtml import read_mhtml
from cutline.sources.page import MAX_FILE_BYTES, TOO_LARGE, Resource, SavedPage
from cutline.sources.site_folder import SiteFolder
from cutline.sources.unread import why_not_type

_ARCHIVE_SUFFIXES = (".mhtml", ".mht")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".html.gz", ".htm.gz", *_ARCHIVE_SUFFIXES)

_GZIP_START = b"\x1f\x8b"
_PACKED_BYTES_A_STEP = 4096


def read_file(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise SourceError((error.strerror or "cannot be read").lower()) from error
    if len(content) > MAX_FILE_BYTES:
        raise SourceError(TOO_LARGE)
    # By content, since browsers unpack what they download and keep its name.
    if content.startswith(_GZIP_START):
        try:
            content = _unpacked(content)
        except (EOFError, isal_zlib.error) as error:  # type: ignore[misc]
            raise SourceError("not a whole gzip file") from error
    if not content:
        raise SourceError("the file is empty")
    return content


def _unpacked(packed: bytes) -> bytes:
    """Stops just past the limit, however much the file would unpack to."""
    content, start = bytearray(), 0
    while packed.startswith(_GZIP_START, start):
        member = isal_zlib.decompressobj(wbits=31)
        # In pieces, since zlib copies all that it is given beyond a member's end.
        while not member.eof:
            piece = packed[start : start + _PACKED_BYTES_A_STEP]
            if not piece:
                raise EOFError
            content += member.decompress(piece)
            if len(content) > MAX_FILE_BYTES:
                raise SourceError(TOO_LARGE)
            start += len(piece) - len(member.unused_data)
    return bytes(content)


def read_saved_page(path: Path, root: Path) -> SavedPage:
    content = read_file(path)
    if path.name.lower().endswith(_ARCHIVE_SUFFIXES):
        return read_mhtml(content)
    if content.startswith(b"%PDF-"):  # wget names a download after its link.
        raise SourceError(why_not_type("application/pdf"))
    folder = path.parent.resolve()
    if not folder.is_relative_to(root := root.resolve()):
        raise SourceError(f"it does not lie in the root folder, {root}")
    _, html = html_to_unicode(None, content)
    files = SiteFolder(root, folder)
    return SavedPage(
        (folder / path.name).as_uri(), html, partial(_resource, files), files.locate, files.may_hold
    )


def _resource(files: SiteFolder, url: str) -> Resource | None:
    # An unreadable neighbour is the same to the page as a missing one.
    with suppress(SourceError):
        if path := files.path_for(url):
            name = path.name.partition("?")[0]
            return Resource(read_file(path), mimetypes.guess_type(name)[0] or "")
    return None
