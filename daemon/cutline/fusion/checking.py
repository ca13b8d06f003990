"""The model's sentence and answers, held against the other evidence."""

import re
from collections.abc import Iterable, Iterator

from cutline.fusion.grounding import Grounder
from cutline.language import words
from cutline.language.pruning import without
from cutline.language.reader import Noun, Reader, Reading, Topic
from cutline.records import Description, Relation
from cutline.vision.sight import Sight

NO_NAMES = "Cutline does not name people by their looks."

_RELATION_WEIGHT = 0.5
# After one of these the phrase before it is complete, and can be checked.
_PHRASE_ENDS = frozenset([*words.PLACE_PREPOSITIONS, "and"])


class SentenceChecker:
    def __init__(
        self, description: Description, sight: Sight, reader: Reader, grounder: Grounder
    ) -> None:
        self._sight, self._reader, self._grounder = sight, reader, grounder
        self._terms = description.facets.object + description.facets.scene
        self._written = _words_of(written_about(description))
        self._verdicts: dict[str, bool] = {}
        self.relations: list[Relation] = []
        """Those of the last sentence that was checked."""

    def follow(self, drafts: Iterable[str]) -> Iterator[str]:
        """The checked part of a growing sentence, whenever that changes. The last one is whole."""
        draft = said = ""
        for draft in drafts:
            complete, _, last = draft.rpartition(" ")
            if last in _PHRASE_ENDS and (checked := self.check(complete)) != said:
                yield f"{(said := checked)}…" if checked else ""
        # One that ran too long stops in the middle of a phrase.
        whole = self.check(draft[:-1]) if draft.endswith(".") else said or self.check(draft)
        yield f"{whole}." if whole else ""

    def check(self, text: str) -> str:
        (reading,) = self._reader.read([text], Topic())
        nouns = {noun.phrase: noun for noun in reading.nouns}
        unwanted, named = set(), set()
        for phrase in reading.phrases:
            own = [word.text for word in reading.words[phrase.span.start : phrase.span.stop]]
            is_repeated = own[0] != "the" and tuple(own) in named
            named.add(tuple(own))
            if (
                is_repeated
                or self._quotes_nothing(own)
                or (
                    not self._is_borne_out(nouns[phrase])
                    if phrase in nouns
                    else phrase.base is None
                )
            ):
                unwanted.add(phrase)
        sentence = without(reading.words, reading.phrases, unwanted)
        self.relations = list(self._relations(reading, sentence))
        return sentence[:1].upper() + sentence[1:]

    def _quotes_nothing(self, texts: list[str]) -> bool:
        """Names and figures can come only from the page, or from text in the image."""
        return any(
            not text.islower() and text.lower() not in self._written and text != "TV"
            for text in texts
            if text.isalnum()
        )

    def _is_borne_out(self, noun: Noun) -> bool:
        label, count = noun.phrase.label, noun.phrase.count
        term = next((t for t in self._terms if self._grounder.is_same(t, noun)), None)
        if term and count and term.count and count != term.count:
            return False
        if term or not noun.senses or label == "air":
            return True
        if label not in self._verdicts:
            self._verdicts[label] = self._grounder.bears_out(noun, self._sight)
        return self._verdicts[label]

    def _relations(self, reading: Reading, sentence: str) -> Iterator[Relation]:
        nouns = {noun.phrase: noun for noun in reading.nouns}
        for link in reading.links:
            ends = nouns[link.subject], nouns[link.object]
            if all(re.search(rf"\b{re.escape(end.phrase.label)}\b", sentence) for end in ends):
                subject, other = map(self._name_in_facets, ends)
                if subject != other:
                    yield Relation(subject, link.predicate, other, _RELATION_WEIGHT, ["pixels"])

    def _name_in_facets(self, noun: Noun) -> str:
        # The pixels show a city, and never that it is Jerusalem.
        kinds = (term for term in self._terms if not term.specific)
        same = (term.label for term in kinds if self._grounder.is_same(term, noun))
        return next(same, noun.phrase.label)


def written_about(description: Description) -> str:
    caption = description.caption.text if description.caption else None
    return " ".join(filter(None, [description.text, description.alt, caption]))


def _words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def checked_answer(answer: str, question: str, written: str, reader: Reader) -> str:
    """The answer, unless it gives someone a name that is written nowhere."""
    (reading,) = reader.read([answer], Topic())
    names = [word.text for word in reading.words if word.entity == "PERSON"]
    if re.search(r"\bwho\b|\b(?:his|her|their|'s) names?\b", question, re.I):
        names += re.findall(r"(?<=[\w,] )[A-Z][a-z]+", answer)
    return NO_NAMES if _words_of(" ".join(names)) - _words_of(f"{question} {written}") else answer
