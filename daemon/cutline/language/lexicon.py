"""What WordNet knows of words and senses. A sense goes by its name, such as "dog.n.01"."""

from functools import lru_cache
from pathlib import Path

from cutline.records import FacetName

_CACHED = 50_000
_TELLING_DEPTH = 7
_OBJECT_FILES = frozenset(
    f"noun.{name}"
    for name in ["animal", "artifact", "body", "food", "person", "plant", "substance", "object"]
)
# The first of these among a sense's ancestors decides, before its lexicographer's file does.
_FACET_BY_ANCESTOR: dict[str, FacetName] = {
    "people.n.01": "object",
    "crowd.n.01": "object",
    "vegetation.n.01": "object",
    "animal_group.n.01": "object",
    "atmospheric_phenomenon.n.01": "scene",
    "cloud.n.02": "object",
    "organism.n.01": "object",
    "sign.n.02": "object",
    "publication.n.01": "object",
    "room.n.01": "scene",
    "geographical_area.n.01": "scene",
    "district.n.01": "scene",
    "facility.n.01": "scene",
    "place_of_business.n.01": "scene",
    "geological_formation.n.01": "scene",
    "body_of_water.n.01": "scene",
    "thoroughfare.n.01": "scene",
    "social_event.n.01": "scene",
    "gathering.n.01": "scene",
    "demonstration.n.03": "scene",
    "sport.n.01": "scene",
    "color.n.01": "perceptual",
}


class Lexicon:
    def __init__(self, folder: Path) -> None:
        from cutline.language.wordnet import WordNet  # A photo without words needs no NLTK.

        self.wordnet = WordNet(folder)
        self.base = lru_cache(_CACHED)(self._base)
        self.knows = lru_cache(_CACHED)(self._knows)
        self.senses = lru_cache(_CACHED)(self._senses)
        self.ancestors = lru_cache(_CACHED)(self._ancestors)
        self.facet = lru_cache(_CACHED)(self._facet)
        self.usage = lru_cache(_CACHED)(self._usage)

    def _base(self, word: str, part: str) -> str | None:
        """The dictionary form of a word as a noun (n), verb (v), adjective (a) or adverb (r)."""
        key = word.lower().replace(" ", "_")
        forms: list[str] = self.wordnet._morphy(key, part)
        # "Men" and "glasses" are entries of their own, but mostly they are plurals.
        return max(forms, key=lambda form: self.usage(form, part), default=None)

    def _knows(self, word: str) -> bool:
        return any(self.wordnet.morphy(word, part) for part in "nvar")

    def is_common_word(self, word: str) -> bool:
        """Whether a word is mostly written in lower case."""
        if base := self.base(word, "n"):
            first = self.wordnet.synset(self.senses(base, "n")[0][0])
            if base in first.lemma_names():
                return True
        return any(
            (base := self.base(word, part)) and self._is_lower_case(base, part) for part in "var"
        )

    def is_kind_of(self, sense: str, other: str) -> bool:
        return other in self.ancestors(sense)

    def are_close_kinds(self, first: str, second: str) -> bool:
        """Whether one is a kind of the other, and the broader says much: "dog", not "thing"."""
        broad, narrow = sorted((first, second), key=lambda sense: len(self.ancestors(sense)))
        return self.is_kind_of(narrow, broad) and len(self.ancestors(broad)) >= _TELLING_DEPTH

    def _is_lower_case(self, base: str, part: str) -> bool:
        return base in self.wordnet.synset(self.senses(base, part)[0][0]).lemma_names()

    def _senses(self, base: str, part: str) -> list[tuple[str, int]]:
        """The senses of a dictionary form, commonest first, each with its count in tagged text."""
        return [(lemma.synset().name(), lemma.count()) for lemma in self.wordnet.lemmas(base, part)]

    def _usage(self, base: str, part: str) -> int:
        return sum(count for _, count in self.senses(base, part))

    def _ancestors(self, sense: str) -> frozenset[str]:
        """The sense and all that it is a kind or an instance of."""
        synset = self.wordnet.synset(sense)
        parents = synset.hypernyms() + synset.instance_hypernyms()
        return frozenset([sense]).union(*(self.ancestors(parent.name()) for parent in parents))

    def _facet(self, sense: str) -> FacetName:
        ancestors = self.ancestors(sense)
        for ancestor, facet in _FACET_BY_ANCESTOR.items():
            if ancestor in ancestors:
                return facet
        return "object" if self.wordnet.synset(sense).lexname() in _OBJECT_FILES else "abstract"
