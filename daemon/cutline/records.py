"""What Cutline says about a page: the one typed record behind the CLI, HTTP and Python."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Literal, Self, get_args

from msgspec import Struct, field

from cutline.errors import RequestError

SCHEMA = 1
MAX_LABELS = 5000
MAX_QUESTION = 500
PERSON, PEOPLE = "person", "people"
"""The only labels that the pixels give to people."""
# What binary files, and bytes in another encoding, turn into.
_NO_TEXT = re.compile("[\0\ud800-\udfff]")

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
    "caption",
    "alt",
    "mention",
    "filename",
    "link",
    "context",
    "title",
    "pixels",
    "ocr",
    "sentence",
    "embedded",
]
ABOUT_THE_IMAGE: tuple[Evidence, ...] = ("caption", "alt", "embedded", "link")
Correspondence = Literal["component", "whole", "illustrative", "metaphorical", "background"]
AnswerSource = Literal["text", "boxes", "colours", "page", "pixels", "model", "describer"]
FacetName = Literal["object", "scene", "perceptual", "abstract"]


class Request(Struct, frozen=True):
    """What is wanted of each image."""

    depth: Depth = "facets"
    labels: tuple[str, ...] = ()
    ask: str | None = None

    @classmethod
    def checked(
        cls, depth: Depth, labels: Iterable[str], ask: str | None, *, remember: bool = False
    ) -> Self:
        """From what a user gave, through any interface. Raises RequestError.

        A question takes depth "full", and the library at least "facets".
        """
        if depth not in get_args(Depth):
            raise RequestError(f"depth must be one of {', '.join(get_args(Depth))}, not {depth!r}")
        if isinstance(labels, str | bytes) or not isinstance(labels, Iterable):
            raise RequestError('labels must be a list, such as ["cat"]')
        listed = list(islice(labels, MAX_LABELS + 1))
        if len(listed) > MAX_LABELS or not all(map(_is_text, listed)):
            raise RequestError(f"labels must be at most {MAX_LABELS:,} texts, none of them blank")
        if ask is not None and not (_is_text(ask) and len(ask) <= MAX_QUESTION):
            raise RequestError(f"a question must be a text of 1 to {MAX_QUESTION} characters")
        least: Depth = "facets" if remember and depth == "captions" else depth
        return cls("full" if ask else least, tuple(dict.fromkeys(listed)), ask)


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and not _NO_TEXT.search(value)


class Caption(Struct):
    """Visible text that is set as an image's caption."""

    text: str
    credit: str | None
    confidence: float
    clues: list[str]
    correspondence: Correspondence | None = None
    mismatch: bool = False


class Mention(Struct):
    """A sentence of prose that points at an image."""

    text: str
    phrase: str
    confidence: float


class Term(Struct, kw_only=True):
    label: str
    weight: float
    specific: bool = False
    sense: str | None = None
    attributes: list[str] = []
    count: int | None = None
    evidence: list[Evidence] = field(name="from")
    regions: list[int] = []
    objects: list[int] = []
    main: bool = False
    """Whether it is what the picture is of."""
    action: str | None = None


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

    def middle(self, axis: int) -> float:
        return self.box[axis] + self.box[axis + 2] / 2

    def overlap(self, other: Self, axis: int) -> float:
        """How much of the smaller box's extent the other shares."""
        sizes = self.box[axis + 2], other.box[axis + 2]
        shared = sum(sizes) / 2 - abs(self.middle(axis) - other.middle(axis))
        return min(shared / max(min(sizes), 1e-6), 1)


class UsedDescriber(Struct):
    """A model on the user's own server, which has been sent the image."""

    model: str
    host: str | None = None
    """None for this computer."""


class Description(Struct, kw_only=True):
    """All that is known of one image."""

    index: int | None
    url: str
    sha256: str | None = None
    kind: Kind
    box: Box | None
    role: Role
    type: ImageType | None = None
    subtype: str | None = None
    setting: str | None = None
    alt: str | None
    caption: Caption | None
    credit: str | None = None
    teaser: str | None = None
    """The headline of the page that it advertises."""
    embedded: str | None = None
    """The description that its file holds."""
    mentions: list[Mention]
    summary: str = ""
    alt_text: str | None = None
    details: str | None = None
    facets: Facets = field(default_factory=Facets)
    regions: list[Region] = []
    objects: list[DetectedObject] = []
    text: str | None = None
    heading: str | None = None
    sentence: str | None = None
    answer: str | None = None
    answered_by: AnswerSource | None = None
    describer: UsedDescriber | None = None
    notice: str | None = None
    problem: str | None = None


class PageDescription(Struct, kw_only=True):
    source: str
    title: str | None = None
    language: str | None = None
    error: str | None = None
    schema: int = SCHEMA
    models: dict[str, str] = {}
    images: list[Description] = []


class ImageContext(Struct):
    """All that the page says of one image. It goes from the page stage to fusion."""

    picture: int
    """Its position among the snapshot's pictures."""
    description: Description
    texts: list[tuple[Evidence, str]]
    """The most relevant first."""
    stressed: set[str]
    rival_caption: Caption | None
    """A runner-up so close that the pixels should decide."""


class PageContext(Struct):
    title: str | None
    language: str
    html: str
    """The page's opening, from which its main text can be had."""
    images: list[ImageContext]


class Item(Struct):
    text: str
    note: str = ""
    kind: Literal["term", "quote", "text"] = "term"
    """A quote can be found in the page, and a term in the regions and objects that it lists."""
    regions: list[int] = []
    objects: list[int] = []


class Row(Struct):
    name: str
    items: list[Item]


class View(Struct):
    """A description in the words that the extension shows, and that it speaks at each setting."""

    headline: str
    note: str
    """Whose words they are, if not Cutline's own."""
    rows: list[Row]
    problem: str
    brief: str
    detailed: str


class Update(Struct):
    """One image's description so far."""

    picture: int
    description: Description
    final: bool
    view: View | None = None


class Waiting(Struct):
    waiting: str
    downloading: bool


class Answer(Struct):
    answer: str
    answered_by: AnswerSource | None = None
    """None where the question is declined without a look."""
    describer: UsedDescriber | None = None
    notice: str | None = None
    final: bool = True
    note: str = ""
    """The three before, in words."""


class Kept(Struct):
    kept: int | None


class Done(Struct):
    done: bool = True


class Failure(Struct):
    error: str


Line = Update | Waiting | Answer | Kept | Done | Failure
"""Of a stream that the daemon answers with."""
