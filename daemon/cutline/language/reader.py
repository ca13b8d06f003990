"""The language stage as a whole: from texts to nouns in their facets, and relations."""

import re
from dataclasses import dataclass

from cutline.arrays import Floats
from cutline.language import words
from cutline.language.lexicon import Lexicon
from cutline.language.phrases import Phrase, chunk
from cutline.language.relations import Link, relate
from cutline.language.senses import SenseChooser, content_words
from cutline.language.tagging import Tagger, Word
from cutline.records import FacetName
from cutline.runtime import store

_FACET_OF_NAME: dict[str, FacetName] = {
    "PERSON": "object",
    "PRODUCT": "object",
    "GPE": "scene",
    "LOC": "scene",
    "FAC": "scene",
    "EVENT": "scene",
}
_LONGEST_TEXT = 400
_ANY_WORD = re.compile(r"[^\W\d_]{2,}")
_TOPIC_WORDS = 40


@dataclass(slots=True)
class Noun:
    phrase: Phrase
    facet: FacetName
    senses: list[str]
    """The likeliest first."""


@dataclass(slots=True)
class Reading:
    nouns: list[Noun]
    links: list[Link]
    words: list[Word]
    phrases: list[Phrase]
    """Those of the nouns, and those that name nothing in particular."""


@dataclass(frozen=True)
class Topic:
    """What a page is about."""

    words: frozenset[str] = frozenset()
    """Those that its main text keeps coming back to."""
    vector: Floats | None = None


class Reader:
    def __init__(self) -> None:
        self.lexicon = Lexicon(store.ensure("wordnet"))
        self._tagger = Tagger(store.ensure("spacy"), self.lexicon)
        self.senses = SenseChooser(self.lexicon)

    def is_english(self, text: str, declared: str = "") -> bool:
        """Templates often declare English for pages in any language, so the words decide."""
        found = _ANY_WORD.findall(text[:3000].lower())
        if len(found) >= 40:
            return sum(word in words.FUNCTION_WORDS for word in found) > 0.07 * len(found) or (
                declared.lower().startswith("en") and self._known_share(found) > 0.75
            )
        if declared and not declared.lower().startswith("en"):
            return False
        common = [word.lower() for word in _ANY_WORD.findall(text[:3000]) if not word[0].isupper()]
        return self._known_share(common) > 0.6 if common else text.isascii()

    def respaced(self, name: str) -> str:
        """A file name's words with those that run together parted: "harbourbridge"."""
        return " ".join(self._parted(word) for word in name.split())

    def _parted(self, word: str) -> str:
        lexicon = self.lexicon
        if not 7 <= len(word) <= 24 or lexicon.knows(word):
            return word
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
        known = [pair for pair in halves if all(map(lexicon.is_common_word, pair))]
        # The most even split is the least likely to be chance.
        return " ".join(
            min(known, key=lambda pair: abs(len(pair[0]) - len(pair[1])), default=[word])
        )

    def topic_of(self, text: str) -> Topic:
        counts = content_words(text)
        frequent = frozenset(word for word, count in counts.most_common(_TOPIC_WORDS) if count > 1)
        return Topic(frequent, self.senses.vector(counts))

    def read(self, texts: list[str], topic: Topic, closely: int = 1) -> list[Reading]:
        """Read the texts that belong to one image, the most telling first.

        Only the first `closely` are worth parsing, and choosing their senses by context.
        """
        texts = [_clipped(text) for text in texts]
        nearby = set(content_words(" ".join(texts[:closely])))
        first, rest = (
            self._tagger.tag(texts[:closely], closely=True),
            self._tagger.tag(texts[closely:], closely=False),
        )
        return [self._reading(sentence, nearby, topic) for sentence in first] + [
            self._reading(sentence, set(), Topic()) for sentence in rest
        ]

    def _known_share(self, found: list[str]) -> float:
        sample = found[:60]
        return sum(
            w in words.FUNCTION_WORDS or w in ("an", "in") or self.lexicon.knows(w) for w in sample
        ) / len(sample)

    def _reading(self, sentence: list[Word], nearby: set[str], topic: Topic) -> Reading:
        phrases, links = relate(chunk(sentence, self.lexicon))
        nouns = [noun for phrase in phrases if (noun := self._noun(phrase, nearby, topic))]
        kept = {noun.phrase: noun for noun in nouns}
        relations = [
            self._turned(link, kept)
            for link in links
            if link.subject in kept and link.object in kept
        ]
        return Reading(nouns, [link for link in relations if link], sentence, phrases)

    def _noun(self, phrase: Phrase, nearby: set[str], topic: Topic) -> Noun | None:
        if phrase.name_kind == "DATE":
            return Noun(phrase, "abstract", []) if phrase.label[:4].isdecimal() else None
        if not _ANY_WORD.search(phrase.label):
            return None
        if phrase.name_kind is not None:
            return self._name(phrase)
        plain = (phrase.base or "").replace("_", " ")
        is_bare = " " not in phrase.label or phrase.label == plain
        if (
            not phrase.base
            or plain in words.MEDIA
            or (is_bare and (plain in words.VAGUE or plain in ("left", "right")))
        ):
            return None
        senses = self.senses.ranked(phrase.base, "n", nearby, topic.vector, phrase.shown)
        return Noun(phrase, self.lexicon.facet(senses[0]), senses)

    def _name(self, phrase: Phrase) -> Noun:
        """A name gets a sense only as a place: many people share a name with someone famous."""
        senses = (
            [sense for sense, _ in self.lexicon.senses(phrase.base, "n")] if phrase.base else []
        )
        facet = _FACET_OF_NAME.get(phrase.name_kind or "", "abstract")
        is_place = bool(senses) and self.lexicon.facet(senses[0]) == "scene"
        if is_place and phrase.name_kind != "PERSON":
            return Noun(phrase, "scene", senses if len(senses) == 1 else [])
        return Noun(phrase, facet, [])

    def _turned(self, link: Link, nouns: dict[Phrase, Noun]) -> Link | None:
        """In "the mane of a horse" the horse has a mane. Other uses of "of" show nothing."""
        if link.predicate != "of":
            return link
        if link.object.name_kind is not None or any(
            nouns[phrase].facet not in ("object", "scene") for phrase in (link.subject, link.object)
        ):
            return None
        senses = nouns[link.subject].senses
        holds = any(self.lexicon.is_kind_of(s, "container.n.01") for s in senses[:1])
        return (
            Link(link.subject, "have", link.object)
            if holds
            else Link(link.object, "have", link.subject)
        )


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT].rpartition(" ")[0]
