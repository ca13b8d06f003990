"""A page that has been opened, from whatever source."""

import base64
from collections.abc import Callable, Collection
from dataclasses import dataclass

from w3lib.url import parse_data_uri

from cutline.page.addresses import image_address
from cutline.page.snapshot import Snapshot

MAX_FILE_BYTES = 100 * 1024 * 1024
TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES >> 20} MB"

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
    furniture: Collection[str] = ()
    """The addresses of images that are on page after page of the site."""

    def content(self, picture: int) -> bytes | None:
        url = image_address(self.snapshot, self.snapshot.pictures[picture])
        return self.at_hand(picture, url) or self.obtain(picture, url)


def is_html(media_type: str) -> bool:
    return media_type.strip().lower().startswith(("text/html", "application/xhtml"))


def inline_image(url: str) -> bytes | None:
    """The content of a data: URL."""
    if not url.startswith("data:"):
        return None
    try:
        header, _, payload = url.partition(",")
        if header.endswith(";base64") and "%" not in payload:
            return base64.b64decode(f"{payload}==")
        return parse_data_uri(url).data
    except ValueError:
        return None
