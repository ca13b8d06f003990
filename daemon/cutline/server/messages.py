"""What the daemon is sent, and what it answers besides descriptions."""

from typing import Literal

from msgspec import Struct

from cutline.page.snapshot import Snapshot
from cutline.records import Depth
from cutline.sources.page import OpenPage

MAX_BODY_BYTES = 128 * 1024 * 1024


class DescribeRequest(Struct, kw_only=True, forbid_unknown_fields=True):
    """Pictures are named by their position in the snapshot."""

    snapshot: Snapshot
    depth: Depth = "facets"
    images: dict[int, bytes] = {}
    only: list[int] | None = None
    asked: int | None = None

    def __post_init__(self) -> None:
        self.snapshot.validate()
        named = [*self.images, *(self.only or []), *([] if self.asked is None else [self.asked])]
        if not all(0 <= picture < len(self.snapshot.pictures) for picture in named):
            raise ValueError("images, only and asked must name pictures of the snapshot")
        if self.only and len(set(self.only)) < len(self.only):
            raise ValueError("only must name each picture once")

    def page(self) -> OpenPage:
        return OpenPage(
            self.snapshot, lambda picture, _: self.images.get(picture) or None, asked=self.asked
        )


class Readiness(Struct):
    state: Literal["preparing", "ready", "failed"]
    detail: str = ""


class Status(Struct):
    version: str
    schema: int
    pid: int
    models: Readiness
