"""All that is known of one image, and the entities that it comes down to. Nothing here changes."""

from dataclasses import dataclass

from cutline.language.parse import Link, Noun, Parse, Sense
from cutline.records import ABOUT_THE_IMAGE, Caption, Evidence, FacetName, ImageType, Region
from cutline.vision.detection import Detections
from cutline.vision.readers.objects import Match
from cutline.vision.tagging import Tag


@dataclass(frozen=True)
class NounMention:
    """A noun in one of the page's texts or in the image, and what the pixels say of it."""

    noun: Noun
    source: Evidence
    salience: float = 1.0
    """By its place in the sentence and its distance, or in the image by its size."""
    is_topical: bool = False
    is_stressed: bool = False
    was_sought: bool = False
    match: Match | None = None
    """None where only the tags can tell."""
    seen_sense: Sense | None = None
    """That of the label which the pixels chose among the noun's senses."""
    boxes: Detections | None = None

    @property
    def sense(self) -> Sense | None:
        return self.seen_sense or next(iter(self.noun.senses), None)

    @property
    def is_authored(self) -> bool:
        """Whether it is from text that was written about this very image."""
        return self.source in ABOUT_THE_IMAGE


@dataclass(frozen=True)
class SeenTag:
    tag: Tag
    sense: Sense | None = None
    boxes: Detections | None = None
    is_doubtful: bool = False
    """It is here only because it goes with what the author names."""


@dataclass(frozen=True)
class Pixels:
    type: ImageType
    has_objects: bool = False
    """Whether things were looked for, as they are not in a chart."""
    shows_people: bool = False
    tags: tuple[SeenTag, ...] = ()
    regions: tuple[Region, ...] = ()
    areas: tuple[float, ...] = ()
    contacts: tuple[tuple[int, str, int], ...] = ()
    """What is on, in or beside what, by the positions of the regions."""
    qualities: tuple[tuple[str, float], ...] = ()
    people: Detections | None = None
    caption_similarity: float | None = None
    text: str | None = None
    heading: str | None = None
    subtype: str | None = None
    setting: str | None = None


@dataclass(frozen=True)
class ImageEvidence:
    caption: Caption | None = None
    is_caption_understood: bool = False
    mentions: tuple[NounMention, ...] = ()
    """The most relevant first."""
    links: tuple[Link, ...] = ()
    """What the author states, by the positions of the mentions."""
    names_from_left: tuple[str, ...] = ()
    pixels: Pixels | None = None
    sentence: Parse | None = None


@dataclass(frozen=True)
class Entity:
    """One thing, place or idea, with all the evidence that is about it."""

    label: str
    facet: FacetName
    sense: Sense | None = None
    mentions: tuple[NounMention, ...] = ()
    places: tuple[int, ...] = ()
    """Of those mentions in the evidence."""
    tags: tuple[Tag, ...] = ()
    presence: float | None = None
    """By the pixels; None if they were not asked."""
    is_seen: bool = False
    regions: tuple[int, ...] = ()
    renamed_regions: tuple[int, ...] = ()
    """Those that had no label, or a broader one than this."""
    boxes: Detections | None = None
    is_main: bool = False

    @property
    def sources(self) -> list[Evidence]:
        found = dict.fromkeys(mention.source for mention in self.mentions)
        seen: list[Evidence] = ["pixels"] if self.is_seen else []
        return sorted([*found, *seen], key=lambda source: source == "ocr")

    @property
    def authored(self) -> list[NounMention]:
        return [mention for mention in self.mentions if mention.is_authored]

    @property
    def is_name(self) -> bool:
        return bool(self.mentions) and self.mentions[0].noun.name_kind is not None

    @property
    def is_human(self) -> bool:
        return self.sense is not None and self.sense.is_human

    @property
    def prominence(self) -> float:
        """How likely it is what the whole picture is of."""
        of_nouns = (m.match.prominence for m in self.mentions if m.match and self.is_seen)
        return max([0, *of_nouns, *(tag.prominence for tag in self.tags)])

    @property
    def is_broad(self) -> bool:
        """Whether it is only a class such as "furniture"."""
        return any(tag.is_broad and tag.label.name == self.label for tag in self.tags)

    @property
    def count(self) -> int | None:
        """The author's, or else that of the boxes."""
        counted = self.boxes.count if self.boxes and self.boxes.are_several else None
        return next((m.noun.count for m in self.authored if m.noun.count), counted)

    def is_called(self, noun: Noun) -> bool:
        """Whether it is this noun, or a kind of it."""
        is_kind = self.sense and noun.senses and self.sense.is_a(noun.senses[0].name)
        return bool(is_kind) or self.label.lower() == noun.label.lower()

    def may_be(self, noun: Noun) -> bool:
        """Whether the noun could be a broader or a narrower word for it, or a look-alike."""
        own = self.sense
        akin = (s.is_a(own.name) or s.is_sibling_of(own) for s in noun.senses[:2] if own)
        return self.is_called(noun) or (self.is_human and noun.is_human) or any(akin)


Scored = list[tuple[float, Entity]]
