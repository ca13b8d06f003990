"""A page that has been opened, from whatever source."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote_to_bytes

from cutline.page.addresses import image_address
from cutline.page.site import SiteProfile
from cutline.page.snapshot import Snapshot

MAX_FILE_BYTES = 100 * 1024 * 1024
TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES >> 20} MB"

_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^<]*)*<(?:!doctype\s+html|html)\b", re.I)

ImageReader = Callable[[int, str], bytes | None]
"""Given a picture's position in the snapshot and its address, returns its bytes."""


def no_image(picture: int, url: str) -> None:
    return None


@dataclass(frozen=True)
class OpenPage:
    snapshot: Snapshot
    at_hand: ImageReader
    """Gives only bytes that cost nothing to get."""
    obtain: ImageReader = no_image
    """Spends a request or a screenshot on an image that is not at hand."""
    asked: int | None = None
    """The picture that the user asked about, which is content whatever it looks like."""
    site: SiteProfile = frozenset()

    def content(self, picture: int) -> bytes | None:
        url = image_address(self.snapshot, self.snapshot.pictures[picture])
        return self.at_hand(picture, url) or self.obtain(picture, url)


def is_html(media_type: str, content: bytes = b"") -> bool:
    """By its type or, where a server or a file's name gives another, by how it starts."""
    is_declared = media_type.strip().lower().startswith(("text/html", "application/xhtml"))
    return is_declared or _HTML_START.match(content, 0, 4096) is not None


def inline_image(url: str) -> bytes | None:
    """The content of a data: URL."""
    if not url.startswith("data:"):
        return None
    # As a browser reads it, which takes any parameter, such as ";utf8".
    header, _, payload = url.partition("#")[0].partition(",")
    content = unquote_to_bytes(payload.encode(errors="replace"))
    try:
        return base64.b64decode(content + b"==") if header.lower().endswith(";base64") else content
    except ValueError:
        return None
