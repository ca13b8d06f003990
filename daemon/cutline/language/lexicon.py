"""What WordNet knows of words and their senses."""

from functools import lru_cache

from cutline.language.parse import Sense
from cutline.records import FacetName
from cutline.runtime.wordnet import WordNet

_CACHED = 50_000
_OBJECTS = ("animal", "artifact", "body", "food", "person", "plant", "substance", "object")
# The first of these among a sense's ancestors decides, before its lexicographer's file does.
_FACET_BY_ANCESTOR: list[tuple[FacetName, str]] = [
    ("object", "people.n.01 crowd.n.01 vegetation.n.01 animal_group.n.01"),
    ("scene", "atmospheric_phenomenon.n.01"),
    ("object", "cloud.n.02 organism.n.01 sign.n.02 publication.n.01"),
    ("scene", "room.n.01 geographical_area.n.01 district.n.01 facility.n.01 thoroughfare.n.01"),
    ("scene", "place_of_business.n.01 geological_formation.n.01 body_of_water.n.01"),
    ("scene", "social_event.n.01 gathering.n.01 demonstration.n.03 sport.n.01"),
    ("perceptual", "color.n.01"),
]


class Lexicon:
    def __init__(self, wordnet: WordNet) -> None:
        self._wordnet = wordnet
        self.synset = lru_cache(_CACHED)(wordnet.synset)
        self.senses = lru_cache(_CACHED)(wordnet.senses)
        self.sense = lru_cache(_CACHED)(self._sense)
        self.base = lru_cache(_CACHED)(self._base)

    def knows(self, word: str) -> bool:
        return any(self.base(word, part) for part in "nvar")

    def usage(self, base: str, part: str) -> int:
        return sum(count for _, count, _ in self.senses(base, part))

    def first_sense(self, word: str, part: str = "n") -> Sense | None:
        base = self.base(word, part)
        return self.sense(self.senses(base, part)[0][0]) if base else None

    def is_a(self, noun: str, *kinds: str) -> bool:
        """In its commonest sense."""
        sense = self.first_sense(noun)
        return sense is not None and sense.is_a(*kinds)

    def is_common_word(self, word: str, parts: str = "nvar") -> bool:
        """Whether a word is mostly written in lower case."""
        senses = ((self.base(word, part), self.first_sense(word, part)) for part in parts)
        return any(sense and base in self.synset(sense.name).words for base, sense in senses)

    def _base(self, word: str, part: str) -> str | None:
        """The dictionary form of a word as a noun (n), verb (v), adjective (a) or adverb (r)."""
        forms = self._wordnet.lemmas(word.lower().replace(" ", "_"), part)
        # "Men" and "glasses" are entries of their own, but mostly they are plurals.
        return max(forms, key=lambda form: self.usage(form, part), default=None)

    def _sense(self, name: str) -> Sense:
        synset = self.synset(name)
        ancestors = frozenset([name]).union(*(self.sense(p).ancestors for p in synset.parents))
        facets = (facet for facet, kinds in _FACET_BY_ANCESTOR if ancestors & set(kinds.split()))
        is_object = synset.category in (f"noun.{category}" for category in _OBJECTS)
        return Sense(name, ancestors, next(facets, "object" if is_object else "abstract"))
