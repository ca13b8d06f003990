"""What the daemon is sent, and what it answers besides descriptions."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta, Struct

from cutline.page.snapshot import Snapshot
from cutline.records import Depth, Description, PageContext, Request
from cutline.urls import without_login

MAX_BODY_BYTES = 160 * 1024 * 1024


class DescribeRequest(Struct, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Pictures are named by their position in the snapshot."""

    snapshot: Snapshot | None = None
    page: Annotated[str, Meta(min_length=1, max_length=100)] | None = None
    """A name under which the snapshot is held for a while, so that it need not be sent again."""
    context: PageContext | None = None
    """In the place of a snapshot, from a command line that has run the page stage itself."""
    depth: Depth = "facets"
    images: dict[int, bytes] = {}
    only: list[int] | None = None
    asked: int | None = None
    labels: tuple[str, ...] = ()
    ask: str | None = None
    remember: Annotated[str, Meta(min_length=1)] | None = None
    """The page's address, if its content images are to go into the library."""
    if_installed: bool = False
    """Where the models of the depth are missing, stop after the captions and download nothing."""

    def __post_init__(self) -> None:
        self.request()
        if self.snapshot:
            self.snapshot.validate()
        elif self.page is None and self.context is None:
            raise ValueError("a request needs a snapshot")
        if self.only and len(set(self.only)) < len(self.only):
            raise ValueError("only must name each picture once")

    def content(self, picture: int) -> bytes | None:
        return self.images.get(picture) or None

    def request(self) -> Request:
        return Request.checked(self.depth, self.labels, self.ask, remember=bool(self.remember))


class AskRequest(Struct, forbid_unknown_fields=True):
    image: bytes
    question: str
    written: str = ""
    """What the page says of the image, which a name in the answer may come from."""
    stream: bool = False
    """Whether to send the answer as it grows too."""

    def __post_init__(self) -> None:
        Request.checked("full", (), self.question)


class KeepRequest(Struct, forbid_unknown_fields=True):
    """An image that has been described already, as it was seen on a page."""

    source: Annotated[str, Meta(min_length=1)]
    image: Annotated[bytes, Meta(min_length=1)]
    description: Description
    title: str | None = None
    depth: Depth = "facets"

    def __post_init__(self) -> None:
        if self.description.type is None:
            raise ValueError("the description must be one of the image's pixels")
        self.description.sha256 = hashlib.sha256(self.image).hexdigest()
        self.description.url = without_login(self.description.url)


class Readiness(Struct):
    state: Literal["unused", "preparing", "ready", "failed"]
    detail: str = ""


class Status(Struct):
    version: str
    schema: int
    pid: int
    models: Readiness
    full_models: Readiness
    revisions: dict[Depth, dict[str, str]]
    stale: int
