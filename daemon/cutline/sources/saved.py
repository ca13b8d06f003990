"""Saved pages: HTML with the files in its folder, or an MHTML archive."""

import email
import email.policy
import mimetypes
import os
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urldefrag, urlsplit
from urllib.request import url2pathname

from w3lib.encoding import html_to_unicode

from cutline.errors import SourceError
from cutline.sources.page import MAX_FILE_BYTES, TOO_LARGE, inline_image
from cutline.sources.unread import why_not_type

_ARCHIVE_SUFFIXES = (".mhtml", ".mht")
PAGE_SUFFIXES = (".html", ".htm", ".xhtml", ".html.gz", ".htm.gz", *_ARCHIVE_SUFFIXES)

_GZIP_START = b"\x1f\x8b"
_PACKED_BYTES_A_STEP = 4096
# A browser loads nothing from a cid: address, so an archive's parts get one that it will ask for.
_PARTS = "https://parts.invalid/"


@dataclass(frozen=True)
class Resource:
    content: bytes
    media_type: str


@dataclass(frozen=True)
class SavedPage:
    url: str
    html: str
    resource: Callable[[str], Resource | None]
    """What was saved with the page. Nothing else may be read for it."""

    def image(self, picture: int, url: str) -> bytes | None:
        found = self.resource(url)
        return found.content if found else inline_image(url)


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
        except zlib.error as error:
            raise SourceError("not a whole gzip file") from error
    if not content:
        raise SourceError("the file is empty")
    return content


def _unpacked(packed: bytes) -> bytes:
    """Stops just past the limit, however much the file would unpack to. Raises zlib.error."""
    content, start = bytearray(), 0
    while packed.startswith(_GZIP_START, start):
        member = zlib.decompressobj(wbits=31)
        # In pieces, since zlib copies all that it is given beyond a member's end.
        while not member.eof:
            piece = packed[start : start + _PACKED_BYTES_A_STEP]
            if not piece:
                raise zlib.error("the file is cut short")
            content += member.decompress(piece)
            if len(content) > MAX_FILE_BYTES:
                raise SourceError(TOO_LARGE)
            start += len(piece) - len(member.unused_data)
    return bytes(content)


def read_saved_page(path: Path) -> SavedPage:
    content = read_file(path)
    if path.name.lower().endswith(_ARCHIVE_SUFFIXES):
        return _read_archive(content)
    if content.startswith(b"%PDF-"):  # wget names a download after its link.
        raise SourceError(why_not_type("application/pdf"))
    folder = path.parent.resolve()
    _, html = html_to_unicode(None, content)
    return SavedPage((folder / path.name).as_uri(), html, partial(_file_in, folder))


def _file_in(folder: Path, url: str) -> Resource | None:
    if not url.startswith("file:///"):
        return None
    try:
        name = os.path.normpath(url2pathname(urlsplit(url).path))
        # Checked as written before it is touched, and again once links are followed.
        if not name.startswith(str(folder)):
            return None
        path = Path(name)
        if path.is_file() and path.resolve().is_relative_to(folder):
            return Resource(read_file(path), mimetypes.guess_type(path)[0] or "")
    except SourceError, OSError, ValueError:
        pass  # An unreadable neighbour is the same to the page as a missing one.
    return None


def _read_archive(content: bytes) -> SavedPage:
    resources: dict[str, Resource] = {}
    page: tuple[str, str] | None = None
    for part in email.message_from_bytes(content, policy=email.policy.compat32).walk():
        body = part.get_payload(decode=True)
        if not isinstance(body, bytes):
            continue
        media_type = part.get_content_type()
        location = "".join(str(part.get("Content-Location", "")).split()).replace("cid:", _PARTS)
        if media_type in ("text/html", "text/css"):
            text = html_to_unicode(str(part["Content-Type"]), body)[1].replace("cid:", _PARTS)
            if page is None and media_type == "text/html":
                page = (location if location.startswith("http") else _PARTS, text)
            body, media_type = text.encode(), f"{media_type}; charset=utf-8"
        content_id = _PARTS + str(part.get("Content-ID", "")).strip("<>")
        resources[location] = resources[content_id] = Resource(body, media_type)
    if page is None:
        raise SourceError("this MHTML file holds no HTML page")
    return SavedPage(*page, lambda url: resources.get(urldefrag(url).url))
