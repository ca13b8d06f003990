"""The language stage for English. Other packages read text only through this class."""

import re
from functools import cached_property

from cutline.language import inflection, lineup, words
from cutline.language.drafts import QUOTATION, Draft, Span, claim_of, ends_of, spans_of
from cutline.language.lexicon import Lexicon
from cutline.language.parse import Link, Noun, Parse, Sense, Topic
from cutline.language.phrases import Phrase, chunk
from cutline.language.relations import is_action, relate
from cutline.language.senses import SenseChooser, content_words
from cutline.language.tagging import Tagger, Word
from cutline.records import FacetName
from cutline.runtime.spacy_english import SpacyEnglish
from cutline.runtime.store import ModelStore
from cutline.runtime.wordnet import WordNet

_FACET_OF_NAME: dict[str, FacetName] = {"PERSON": "object", "PRODUCT": "object"}
_FACET_OF_NAME |= dict.fromkeys(("GPE", "LOC", "FAC", "EVENT"), "scene")
_LONGEST_TEXT = 400
_ANY_WORD = re.compile(r"[^\W\d_]{2,}")
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][^\W\d]*[a-zß-ÿ](?: [A-ZÀ-Þ][^\W\d]*[a-zß-ÿ])*")
_TOPIC_WORDS = 40
_NO_TOPIC = Topic()


class English:
    is_countable = staticmethod(inflection.is_countable)
    names_from_left = staticmethod(lineup.names_from_left)

    def __init__(self, store: ModelStore) -> None:
        self.lexicon = Lexicon(store.open(WordNet))
        self.sense, self.knows = self.lexicon.sense, self.lexicon.knows
        self._tagger = Tagger(store.open(SpacyEnglish), self.lexicon)

    @cached_property
    def _senses(self) -> SenseChooser:
        return SenseChooser(self.lexicon)

    def understands(self, text: str, declared: str = "") -> bool:
        """Templates often declare English for pages in any language, so the words decide."""
        found = _ANY_WORD.findall(text[:3000].lower())
        if len(found) >= 40:
            share = sum(word in words.FUNCTION_WORDS for word in found) / len(found)
            return share > 0.07 or (
                declared[:2].lower() == "en" and self._known_share(found) > 0.75
            )
        if declared and not declared.lower().startswith("en"):
            return False
        common = [word.lower() for word in _ANY_WORD.findall(text[:3000]) if not word[0].isupper()]
        return self._known_share(common) > 0.6 if common else text.isascii()

    def split_compounds(self, name: str) -> str:
        """A file name's words with those that run together split: "harbourbridge"."""
        return " ".join(self._split(word) for word in name.split())

    def _split(self, word: str) -> str:
        lexicon = self.lexicon
        if not 7 <= len(word) <= 24 or lexicon.knows(word):
            return word
        halves = ((word[:cut], word[cut:]) for cut in range(3, len(word) - 2))
        known = [pair for pair in halves if all(map(lexicon.is_common_word, pair))]
        # The most even split is the least likely to be chance.
        most_even = min(known, key=lambda pair: abs(len(pair[0]) - len(pair[1])), default=[word])
        return " ".join(most_even)

    def topic_of(self, text: str, declared: str = "") -> Topic | None:
        """Of a page's main text; None if that is in another language."""
        if not text.strip():
            return _NO_TOPIC if declared[:2].lower() in ("en", "") else None
        if not self.understands(text, declared):
            return None
        counts = content_words(text)
        frequent = frozenset(word for word, count in counts.most_common(_TOPIC_WORDS) if count > 1)
        return Topic(frequent, self._senses.vector(counts))

    def parse(self, texts: list[str], topic: Topic = _NO_TOPIC, fully: int = 1) -> list[Parse]:
        """Parse the texts that belong to one image, the most relevant first.

        Only the first `fully` are worth the slow steps: names, subjects and senses by context.
        """
        texts = [_clipped(text) for text in texts]
        nearby = set(content_words(" ".join(texts[:fully])))
        first = self._tagger.tag(texts[:fully], parse=True)
        rest = self._tagger.tag(texts[fully:], parse=False)
        parses = [self._parse(sentence, nearby, topic) for sentence in first]
        return parses + [self._parse(sentence, set(), _NO_TOPIC) for sentence in rest]

    def is_topical(self, noun: Noun, topic: Topic) -> bool:
        return not topic.words.isdisjoint(content_words(noun.label))

    def singular(self, noun: str) -> str:
        return (self.lexicon.base(noun, "n") or noun).replace("_", " ")

    def draft(self, text: str) -> Draft:
        """A model's sentence, taken apart so that it can be checked."""
        # A quotation is one name, whatever its words are.
        masked = QUOTATION.sub(lambda quoted: "X".ljust(len(quoted[0]), "x"), text)
        (sentence,) = self._tagger.tag([masked], parse=True)
        items, spans = chunk(sentence, self.lexicon), spans_of(masked, sentence)
        nearby, claims = set(content_words(text)), []
        for phrase in relate(items)[0]:
            if noun := self._noun(phrase, sentence, nearby, _NO_TOPIC):
                claims.append(claim_of(noun, phrase, sentence, spans))
        tokens = re.finditer(r"\w+", masked)
        found = [Span(text[token.start() : token.end()], token.start()) for token in tokens]
        ends = ends_of([item for item in items if isinstance(item, Phrase)], sentence, spans)
        return Draft(text, tuple(claims), tuple(filter(self._is_literal, found)), tuple(ends))

    def things_asked_about(self, question: str) -> list[Noun]:
        # The tagger takes the last word of "What is the dog eating?" for a noun.
        plain = re.sub(r"^((?i:what|who|where)(?: is| are|'s) .+) \w+ing\b", r"\1", question)
        nouns = self.parse([plain])[0].nouns
        # "Orange." is an answer, and "the orange" a thing.
        colours = set() if " the " in f" {question.lower()}" else words.COLOURS
        things = (noun for noun in nouns if noun.facet == "object" and noun.name_kind is None)
        return [noun for noun in things if noun.entry not in words.NO_PREMISES | colours]

    def people_in(self, text: str) -> list[str]:
        """The runs of capitalised words that may be someone's name."""
        (sentence,) = self._tagger.tag([text], parse=True)
        tagged = {word.text for word in sentence if word.entity == "PERSON"}
        others, names = {word.text for word in sentence if word.entity} - tagged, []
        for run in _CAPITALISED.finditer(text):
            parts, sense = run[0].split(), self.lexicon.first_sense(run[0])
            if parts[0].lower() in words.OPENERS | words.FUNCTION_WORDS:
                parts, sense = parts[1:], self.lexicon.first_sense(" ".join(parts[1:]))
            # The tagger misses many names, so two words that it cannot place are taken for one too.
            is_thing = parts and parts[-1] in others and self.lexicon.is_common_word(parts[-1])
            is_unknown = len(parts) > 1 and not is_thing
            if (sense is None or sense.is_human) and (is_unknown or tagged & set(parts)):
                names.append(" ".join(parts))
        return names

    def _is_literal(self, span: Span) -> bool:
        """A name, a figure or a quotation. The abbreviation for a kind of thing is none."""
        word = span.text
        if span.start == 0 and word.istitle():
            is_common = word.lower() in words.OPENERS or self.lexicon.is_common_word(word)
            return not (is_common and word.isalpha())
        is_thing = word.isupper() and len(word) > 1 and self.lexicon.is_a(word, "artifact.n.01")
        return (
            not (word.isalpha() and word.islower()) and not is_thing and word not in words.NO_NAMES
        )

    def _known_share(self, found: list[str]) -> float:
        sample = found[:60]
        return sum(w in words.FUNCTION_WORDS or self.knows(w) for w in sample) / len(sample)

    def _parse(self, sentence: list[Word], nearby: set[str], topic: Topic) -> Parse:
        phrases, triples = relate(chunk(sentence, self.lexicon))
        nouns = {p: noun for p in phrases if (noun := self._noun(p, sentence, nearby, topic))}
        places = {phrase: place for place, phrase in enumerate(nouns)}
        links = (
            Link(places[subject], predicate, places[other], is_action(predicate))
            for subject, predicate, other in triples
            if subject in nouns and other in nouns
            # "The start of the race" and "the mayor of Leeds" say nothing of how things lie.
            if predicate != "of" or (_is_visible(nouns[subject]) and _is_visible(nouns[other]))
        )
        return Parse(tuple(nouns.values()), tuple(links))

    def _noun(
        self, phrase: Phrase, sentence: list[Word], nearby: set[str], topic: Topic
    ) -> Noun | None:
        label, entry = phrase.label, (phrase.base or "").replace("_", " ")
        is_word = label[:4].isdecimal() if phrase.name_kind == "DATE" else _ANY_WORD.search(label)
        is_bare = " " not in label or label == entry
        is_vague = not entry or entry in words.MEDIA or (is_bare and entry in words.VAGUE)
        if not is_word or (phrase.name_kind is None and is_vague):
            return None
        if phrase.name_kind is None:
            senses = self._senses.ranked(phrase.base or "", "n", nearby, topic.vector, phrase.shown)
            facet = senses[0].facet
            lemma = " ".join([*label.lower().split()[: -len(entry.split())], entry])
        else:
            lemma, (facet, senses) = label.lower(), self._meaning_of_name(phrase)
        is_singular = sentence[phrase.span.stop - 1].form == "NN"
        details = phrase.name_kind, tuple(phrase.attributes), phrase.count, is_singular, entry
        return Noun(label, lemma, facet, tuple(senses), phrase.shown, *details)

    def _meaning_of_name(self, phrase: Phrase) -> tuple[FacetName, list[Sense]]:
        """A name gets a sense only as a place: many people share a name with someone famous."""
        senses = [self.sense(name) for name, *_ in self.lexicon.senses(phrase.base or "", "n")]
        if senses and senses[0].facet == "scene" and phrase.name_kind not in ("PERSON", "DATE"):
            return "scene", senses if len(senses) == 1 else []
        return _FACET_OF_NAME.get(phrase.name_kind or "", "abstract"), []


def _is_visible(noun: Noun) -> bool:
    return noun.facet in ("object", "scene") and noun.name_kind is None


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT].rpartition(" ")[0]
