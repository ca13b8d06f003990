"""What goes into the library, and what comes out of it."""

from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from cutline.records import Description

MOST_HITS = 1000
ImageId = Annotated[int, Meta(ge=0, lt=2**62)]


class Origin(NamedTuple):
    """The page that an image was seen on, and the models that described it."""

    source: str
    title: str | None
    models: dict[str, str]


class Indexer(NamedTuple):
    """What made a record's vectors and features."""

    model: str
    features_version: int


class SearchData(Struct):
    indexer: Indexer
    features: bytes
    text_vector: bytes
    """The embedding of its caption."""
    hubness: float | None
    """How close its pixels are to texts in general, which would rank it high for any query."""


class IndexedImage(Struct):
    """An image that is ready to be kept."""

    position: int
    description: Description
    models: dict[str, str]
    data: SearchData
    vector: bytes | None
    thumbnail: bytes | None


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


class Search(Struct, forbid_unknown_fields=True):
    q: str = ""
    limit: Annotated[int, Meta(ge=1, le=MOST_HITS)] = 20
    like: ImageId | None = None
    image: bytes | None = None
    """A file that the hits are to look like."""
    offset: Annotated[int, Meta(ge=0)] = 0
    """How many of the best hits to leave out."""


class SeenOn(Struct):
    source: str
    title: str | None
    seen: str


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
    pages: list[SeenOn]
    """All where the image was seen, the latest first."""


class Group(Struct):
    label: str
    hits: list[int]


class Found(Struct):
    hits: list[Hit] = []
    groups: list[Group] = []
    filters: dict[str, list[str]] = {}
    """Values that would narrow these hits down."""
    scope: dict[str, str | float] = {}
    """The query's site and period, as conditions for forgetting no more than was searched."""
    stale: int = 0
    """How many records wait to be re-indexed, and may have been missed."""
    total: int = 0
    """How many images match, whatever the limit."""
