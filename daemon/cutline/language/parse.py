"""What the language stage makes of a text, in any language. Nothing here needs a model."""

from dataclasses import dataclass

from cutline.arrays import Floats
from cutline.records import FacetName

# Above this depth WordNet has "whole" and "artifact", which say little of their kinds.
_SPECIFIC_DEPTH = 7
_COUSINS = 4


@dataclass(frozen=True)
class Sense:
    name: str
    """Of a WordNet synset, such as "dog.n.01"."""
    ancestors: frozenset[str]
    """Its own name, and those of all that it is a kind or an instance of."""
    facet: FacetName = "object"

    def is_a(self, *names: str) -> bool:
        return not self.ancestors.isdisjoint(names)

    def is_close_to(self, other: Sense) -> bool:
        """Whether one is a kind of the other, and the broader says much: "dog", not "thing"."""
        broad, narrow = sorted((self, other), key=lambda sense: len(sense.ancestors))
        return narrow.is_a(broad.name) and len(broad.ancestors) >= _SPECIFIC_DEPTH

    def is_sibling_of(self, other: Sense) -> bool:
        """Whether they are different kinds of one narrow thing, as emus and ostriches are."""
        shared = self.ancestors & other.ancestors
        is_near = max(len(self.ancestors - shared), len(other.ancestors - shared)) <= _COUSINS
        is_kind = self.is_a(other.name) or other.is_a(self.name)
        return is_near and len(shared) > _SPECIFIC_DEPTH and not is_kind

    @property
    def is_human(self) -> bool:
        return self.is_a("person.n.01", "people.n.01", "crowd.n.01")


@dataclass(frozen=True)
class Noun:
    label: str
    """As the text has it, whole: "school buses", "Angela Merkel"."""
    lemma: str
    """The same in lower case, and a common noun in the singular."""
    facet: FacetName
    senses: tuple[Sense, ...] = ()
    """The likeliest first."""
    shown: float = 1.0
    """How likely its place in the sentence makes it that this is in the picture."""
    name_kind: str | None = None
    """For a name or a date, what it names; empty if that is not known."""
    attributes: tuple[str, ...] = ()
    count: int | None = None
    is_singular: bool = True
    entry: str = ""
    """Its entry in the dictionary, or that of its last words."""

    @property
    def is_human(self) -> bool:
        return bool(self.senses) and self.senses[0].is_human


@dataclass(frozen=True)
class Link:
    """A relation between two nouns, which are given by their positions."""

    subject: int
    predicate: str
    object: int
    is_action: bool = False
    """Whether the object is a verb's own, as in "play tennis"."""


@dataclass(frozen=True)
class Parse:
    nouns: tuple[Noun, ...] = ()
    links: tuple[Link, ...] = ()


@dataclass(frozen=True)
class Topic:
    """What a page is about."""

    words: frozenset[str] = frozenset()
    """Those that its main text keeps coming back to."""
    vector: Floats | None = None
