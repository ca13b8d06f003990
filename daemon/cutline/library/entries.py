"""What goes into the library, and what comes out of it."""

from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from msgspec import Meta, Struct

from cutline.records import Description

MOST_HITS = 1000
ImageId = Annotated[int, Meta(ge=0, lt=2**62)]


class Keepsake(Struct):
    """An image made ready for keeping."""

    position: int
    description: Description
    models: dict[str, str]
    features: bytes
    model: str
    """The one that made the vectors."""
    wording: bytes
    """The vector of its caption."""
    appeal: float | None = None
    """How well its pixels fit texts in general."""
    vector: bytes | None = None
    thumbnail: bytes | None = None


class Sighting(Struct):
    source: str
    title: str | None
    seen: float
    """In seconds since 1970."""
    models: dict[str, str]
    description: Description


class Entry(Struct):
    id: int
    key: str
    sightings: list[Sighting]
    thumbnail: bytes | None
    embedding_model: str | None
    embedding: bytes | None
    """Little-endian 16-bit floats."""


class Selection(Struct, forbid_unknown_fields=True):
    """The sightings that meet all of these. Times are in seconds since 1970."""

    image: ImageId | None = None
    address: str | None = None
    """Of a page or an image."""
    site: Annotated[str, Meta(min_length=1)] | None = None
    since: float | None = None
    until: float | None = None
    all: bool = False

    def __post_init__(self) -> None:
        if self.all == any(
            v is not None for v in (self.image, self.address, self.site, self.since, self.until)
        ):
            raise ValueError("name an image, a site or a period, or else all")
        if self.site is not None and not site_of(self.site):
            raise ValueError(f"“{self.site}” is not the name of a site")


class Search(Struct, forbid_unknown_fields=True):
    q: str = ""
    limit: Annotated[int, Meta(ge=1, le=MOST_HITS)] = 20
    like: ImageId | None = None
    image: bytes | None = None
    """A file that the hits are to look like."""


class Hit(Struct):
    source: str
    index: int | None
    url: str
    score: float
    why: list[str]
    id: int
    title: str | None
    summary: str
    seen: str
    has_thumbnail: bool


class Group(Struct):
    label: str
    hits: list[int]


class Found(Struct):
    hits: list[Hit] = []
    groups: list[Group] = []
    filters: dict[str, list[str]] = {}
    """Values that would narrow these hits down."""


def site_of(address: str) -> str:
    """Such as "example.org", from a URL or a name."""
    with suppress(ValueError):
        host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        return host.rstrip(".").removeprefix("www.").encode("idna").decode()
    return ""


def site_of_source(source: str) -> str:
    """Empty for a file, whose path could pass for a site's name."""
    return site_of(source) if "://" in source else ""
