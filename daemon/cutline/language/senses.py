"""Choosing among a word's senses by the words around it.

Words have vectors, fitted on WordNet's own definitions. A sense's vector is that of the words that
define it and its neighbours, so "bass" can match "trout" although no definition has both.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from cutline import folders
from cutline.arrays import Floats, unit
from cutline.language.lexicon import Lexicon
from cutline.language.parse import Sense

_WORD = re.compile(r"[a-z]{3,}")
_MOST_SENSES = 10
# In log odds, set by judgement: the fitted weights come from text that is about no picture.
_IF_VISIBLE = 1.6
_IF_A_NAME = -3.0


def content_words(text: str) -> Counter[str]:
    from spacy.lang.en.stop_words import STOP_WORDS

    found = _WORD.findall(text.lower())
    return Counter(word.removesuffix("s") for word in found if word not in STOP_WORDS)


def defining_words(lexicon: Lexicon, sense: str) -> tuple[set[str], set[str]]:
    """Those of a sense, and those that only its neighbours have."""
    synsets = map(lexicon.synset, [sense, *lexicon.synset(sense).neighbours])
    text, *others = (" ".join([*synset.words, synset.gloss]) for synset in synsets)
    own = set(content_words(text))
    return own, set(content_words(" ".join(others))) - own


class SenseChooser:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        with np.load(folders.table("word-vectors.npz")) as table:
            self._rows = {word: row for row, word in enumerate(table["words"].tolist())}
            self._steps, self._scales = table["steps"], table["scales"]
        self.weights = np.array(folders.weights("sense-weights", list[float]))
        self._of_sense = lru_cache(10_000)(self._sense_vector)

    def vector(self, words: Mapping[str, int]) -> Floats:
        """Of a text, given how often it has each word. Rare words weigh most."""
        rows = [self._rows[word] for word in words if word in self._rows]
        counts = np.array([words[word] for word in words if word in self._rows], np.float32)
        return unit((np.sqrt(counts) * self._scales[rows]) @ self._steps[rows].astype(np.float32))

    def clues(self, base: str, part: str, nearby: set[str], page: Floats | None) -> Floats:
        """For each sense: its count and rank, and its cosines with the sentence and the page."""
        senses = self._lexicon.senses(base, part)[:_MOST_SENSES]
        clues = np.zeros((len(senses), len(self.weights)), np.float32)
        clues[:, :2] = np.log1p([(count, rank) for rank, (_, count, _) in enumerate(senses)])
        if len(senses) > 1 and (nearby or page is not None):
            vectors = np.array([self._of_sense(sense, base) for sense, *_ in senses])
            clues[:, 2] = vectors @ self.vector(dict.fromkeys(nearby - set(content_words(base)), 1))
            clues[:, 3] = 0 if page is None else vectors @ page
        return clues

    def ranked(
        self, base: str, part: str, nearby: set[str], page: Floats | None, shown: float = 0
    ) -> list[Sense]:
        """A word's senses, the likeliest first. `shown` is how likely it is in a picture."""
        lexicon, clues = self._lexicon, self.clues(base, part, nearby, page)
        senses = [lexicon.sense(name) for name, *_ in lexicon.senses(base, part)[:_MOST_SENSES]]
        visible = np.array([sense.facet in ("object", "scene") for sense in senses])
        is_name = np.array([base not in lexicon.synset(sense.name).words for sense in senses])
        # The counts come from prose, so they say less about things in pictures.
        clues[:, :2] *= 1 - 0.5 * shown * visible[0]
        scores = clues @ self.weights + _IF_VISIBLE * shown * visible
        scores += _IF_A_NAME * is_name * (shown > 0)
        return [senses[n] for n in np.argsort(-scores, kind="stable")]

    def _sense_vector(self, sense: str, base: str) -> Floats:
        itself, groups = set(content_words(base)), defining_words(self._lexicon, sense)
        own, neighbours = (self.vector(dict.fromkeys(group - itself, 1)) for group in groups)
        return unit(own + neighbours)
