"""Checking the vision-language model's sentence and answers against the other evidence."""

from collections.abc import Callable, Iterable, Iterator

from cutline.fusion.evidence import Entity
from cutline.language.english import English
from cutline.language.parse import Noun
from cutline.records import words_of


class SentenceChecker:
    def __init__(
        self, language: English, known: list[Entity], written: str, supports: Callable[[Noun], bool]
    ) -> None:
        """`written` is the page's and the image's own text, and `supports` asks the pixels."""
        self._language, self._supports, self._written = language, supports, words_of(written)
        self._known = [entity for entity in known if entity.facet in ("object", "scene")]
        self._answers: dict[str, bool] = {}

    def follow(self, drafts: Iterable[str]) -> Iterator[tuple[str, bool]]:
        """The checked part of a growing sentence whenever that changes, and whether it is all."""
        draft = said = ""
        for draft in drafts:
            complete = self._language.complete_phrases(draft)
            if complete and (checked := self._checked(complete)) != said:
                yield (said := checked), False
        # One that ran too long stops in the middle of a phrase.
        whole = self._checked(draft[:-1]) if draft.endswith(".") else said or self._checked(draft)
        yield whole, True

    def _checked(self, text: str) -> str:
        return self._language.pruned(text, self._is_supported, self._written)

    def _is_supported(self, noun: Noun) -> bool:
        if entity := next((entity for entity in self._known if entity.is_called(noun)), None):
            return not (noun.count and entity.count) or noun.count == entity.count
        if noun.senses and noun.label not in self._answers:
            self._answers[noun.label] = self._supports(noun)
        return self._answers.get(noun.label, True)


def invents_name(language: English, answer: str, question: str, written: str) -> bool:
    """Whether an answer gives someone a name that is written nowhere."""
    names = " ".join(language.names_in_answer(answer, question))
    return not words_of(names) <= words_of(f"{question} {written}")
