"""A page that has been opened, from whatever source."""

import base64
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import unquote_to_bytes

from cutline.page.addresses import absolute, addresses_of, is_placeholder
from cutline.page.site import SiteProfile
from cutline.page.snapshot import Snapshot
from cutline.page.twins import twins_in

MAX_FILE_BYTES = 100 * 1024 * 1024
TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES >> 20} MB"

_MOST_REQUESTS = 3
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
    fetch: ImageReader = no_image
    """Spends a request on an image that is not at hand."""
    screenshot: ImageReader = no_image
    asked: int | None = None
    """The picture that the user asked about, which is content whatever it looks like."""
    site: SiteProfile = frozenset()
    locate: Callable[[str], str] = str
    """Gives the address of the saved file that stands for an address."""
    may_hold: Callable[[str], bool] = bool
    """Whether an address is of a kind that could be at hand."""

    def best_at_hand(self, picture: int, first: str) -> tuple[str, bytes | None]:
        """The best address that has bytes at hand, and those. `first` is the best of all."""
        if content := self.at_hand(picture, first):
            return self.locate(first), content
        # Reading all of an image's addresses is slow, and for nothing if the web alone has it.
        written = self.snapshot.nodes[self.snapshot.pictures[picture].node].attributes.get("src")
        is_hopeful = self.may_hold(first) or self.may_hold(
            absolute(self.snapshot.url, written or "")
        )
        for url in self._addresses(picture)[1:] if is_hopeful or picture in self._twins else ():
            if content := self.at_hand(picture, url):
                return self.locate(url), content
        return first, None

    def content(self, picture: int) -> bytes | None:
        addresses = self._addresses(picture)
        fetched = (self.fetch(picture, url) for url in addresses[:_MOST_REQUESTS] if url)
        return (
            self.best_at_hand(picture, addresses[0])[1]
            or next(filter(None, fetched), None)
            or self.screenshot(picture, addresses[0])
        )

    def _addresses(self, number: int) -> list[str]:
        """Its twin's too. A placeholder counts only where there is nothing else."""
        pictures = [self.snapshot.pictures[n] for n in (number, *self._twins.get(number, ()))]
        found = dict.fromkeys(url for one in pictures for url in addresses_of(self.snapshot, one))
        best, *others = found or [""]
        return [best, *(url for url in others if not is_placeholder(url, pictures[0]))]

    @cached_property
    def _twins(self) -> dict[int, list[int]]:
        return {main: [lesser] for lesser, main in twins_in(self.snapshot).items()}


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
    locate: Callable[[str], str] = str
    may_hold: Callable[[str], bool] = bool

    def opened(self, snapshot: Snapshot) -> OpenPage:
        return OpenPage(snapshot, self._image, locate=self.locate, may_hold=self.may_hold)

    def _image(self, picture: int, url: str) -> bytes | None:
        found = self.resource(url) if self.may_hold(url) else None
        return found.content if found else inline_image(url)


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
