"""What Cutline says about a page: the one typed record behind the CLI, HTTP and Python."""

from typing import Literal, Self

from msgspec import Struct, field

SCHEMA = 1
MAX_LABELS = 5000
MAX_QUESTION = 500

Box = tuple[int, int, int, int]
"""Left, top, width and height in CSS pixels of the page."""
Ring = list[tuple[float, float]]
"""A closed outline in fractions of the image's width and height."""

Depth = Literal["captions", "facets", "full"]
Kind = Literal["img", "background", "svg", "canvas", "video", "audio"]
Role = Literal["content", "decorative"]
ImageType = Literal[
    "photo", "illustration", "chart", "diagram", "map", "screenshot", "text", "logo", "blank"
]
Evidence = Literal[
    "caption", "alt", "mention", "filename", "link", "context", "title", "pixels", "ocr"
]
Correspondence = Literal["component", "whole", "illustrative", "metaphorical", "background"]
FacetName = Literal["object", "scene", "perceptual", "abstract"]


class Request(Struct, frozen=True):
    """What is wanted of each image."""

    depth: Depth = "facets"
    labels: tuple[str, ...] = ()
    ask: str | None = None

    @classmethod
    def needed_for(
        cls, depth: Depth, labels: tuple[str, ...], ask: str | None, *, remember: bool = False
    ) -> Self:
        """A question takes depth "full", and the library at least "facets"."""
        least: Depth = "facets" if remember and depth == "captions" else depth
        return cls("full" if ask else least, labels, ask)


class Caption(Struct):
    """Visible text that is set as an image's caption."""

    text: str
    credit: str | None
    confidence: float
    clues: list[str]
    correspondence: Correspondence | None = None


class Mention(Struct):
    """A sentence of prose that points at an image."""

    text: str
    phrase: str
    confidence: float


class PageWords(Struct):
    """All the page's text that may tell of one image. It goes from the page stage to fusion."""

    texts: list[tuple[Evidence, str]]
    """The most telling first."""
    stressed: set[str]
    rival_caption: Caption | None
    """A runner-up so close that the pixels should decide."""


class Term(Struct, kw_only=True):
    label: str
    weight: float
    specific: bool = False
    sense: str | None = None
    attributes: list[str] = []
    count: int | None = None
    evidence: list[Evidence] = field(name="from")
    regions: list[int] = []


class Relation(Struct):
    subject: str
    predicate: str
    object: str
    weight: float
    evidence: list[Evidence] = field(name="from")


class Facets(Struct):
    object: list[Term] = []
    scene: list[Term] = []
    perceptual: list[Term] = []
    abstract: list[Term] = []
    relation: list[Relation] = []


class Region(Struct):
    label: str | None
    confidence: float
    subject: bool
    colours: list[str]
    outline: list[Ring]


class DetectedObject(Struct):
    label: str
    confidence: float
    box: tuple[float, float, float, float]
    """Left, top, width and height in fractions of the image."""


class Description(Struct, kw_only=True):
    """All that is known of one image."""

    index: int | None
    url: str
    sha256: str | None = None
    kind: Kind
    box: Box | None
    role: Role
    type: ImageType | None = None
    alt: str | None
    caption: Caption | None
    mentions: list[Mention]
    summary: str = ""
    facets: Facets = field(default_factory=Facets)
    regions: list[Region] = []
    objects: list[DetectedObject] = []
    text: str | None = None
    sentence: str | None = None
    answer: str | None = None
    problem: str | None = None


class Update(Struct):
    """One image's description so far."""

    picture: int
    """Its position among the snapshot's pictures."""
    description: Description
    final: bool


class PageDescription(Struct, kw_only=True):
    source: str
    title: str | None = None
    language: str | None = None
    error: str | None = None
    schema: int = SCHEMA
    models: dict[str, str] = {}
    images: list[Description] = []
