"""The words that the page or the image itself has in writing, which a model may repeat."""

from difflib import get_close_matches

from cutline.language.english import English
from cutline.language.inflection import plural
from cutline.language.parse import Noun
from cutline.records import words_of

_MISREAD = 0.88


class Written:
    def __init__(self, *texts: str) -> None:
        self._words = words_of(" ".join(texts))

    def has(self, text: str) -> bool:
        """All of its words. In a long one, though in no figure, a letter may have been misread."""
        return all(
            word in self._words
            or (word.isalpha() and get_close_matches(word, self._words, 1, _MISREAD))
            for word in words_of(text)
        )

    def has_noun(self, noun: Noun) -> bool:
        last = noun.lemma.split()[-1]
        return self.has(last) or self.has(plural(last))

    def lacks_a_name(self, language: English, text: str) -> bool:
        """Whether a text gives someone a name that is written nowhere."""
        return not words_of(" ".join(language.people_in(text))) <= self._words
