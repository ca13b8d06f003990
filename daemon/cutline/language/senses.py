"""Choosing among a word's senses by the words around it.

Words have vectors, fitted on WordNet's own definitions. A sense's vector is that of the words that
define it and its neighbours, so "bass" can match "trout" although no definition has both.
"""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from math import log

import numpy as np

from cutline import folders
from cutline.arrays import Floats, unit
from cutline.language.lexicon import Lexicon

_WORD = re.compile(r"[a-z]{3,}")
_MOST_SENSES = 10
_MOST_KINDS = 12
# In log odds: for the logarithms of a sense's count and rank, and for its cosines with the context.
_COUNT, _RANK, _SENTENCE, _PAGE = 0.65, -0.3, 5.5, 5.0
_IF_VISIBLE = 1.6
_IF_A_NAME = -3.0


def content_words(text: str) -> Counter[str]:
    from spacy.lang.en.stop_words import STOP_WORDS

    found = _WORD.findall(text.lower())
    return Counter(word.removesuffix("s") for word in found if word not in STOP_WORDS)


class Definitions:
    """The words that define each sense, and those that define its neighbours."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._wordnet = lexicon.wordnet
        self.own = lru_cache(50_000)(self._own)

    def of_neighbours(self, sense: str) -> frozenset[str]:
        synset = self._wordnet.synset(sense)
        neighbours = [
            *synset.hypernyms(),
            *synset.hyponyms()[:_MOST_KINDS],
            *synset.part_holonyms(),
            *synset.part_meronyms()[:_MOST_KINDS],
            *synset.member_holonyms(),
            *synset.topic_domains(),
            *synset.similar_tos(),
            *synset.also_sees(),
            *synset.attributes(),
        ]
        for lemma in synset.lemmas():
            neighbours += [
                x.synset() for x in lemma.derivationally_related_forms() + lemma.pertainyms()
            ]
        return frozenset().union(*(self.own(n.name()) for n in neighbours)) - self.own(sense)

    def _own(self, sense: str) -> frozenset[str]:
        synset = self._wordnet.synset(sense)
        texts = [*synset.lemma_names(), synset.definition(), *synset.examples()]
        return frozenset(content_words(" ".join(texts)))


class SenseChooser:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._definitions = Definitions(lexicon)
        with np.load(folders.table("word-vectors.npz")) as table:
            self._rows = {word: row for row, word in enumerate(table["words"].tolist())}
            self._steps, self._scales = table["steps"], table["scales"]
        self._of_sense = lru_cache(10_000)(self._sense_vector)

    def vector(self, words: Mapping[str, int]) -> Floats:
        """Of a text, given how often it has each word. Rare words weigh most."""
        rows = [self._rows[word] for word in words if word in self._rows]
        counts = np.array(
            [count for word, count in words.items() if word in self._rows], np.float32
        )
        return unit((np.sqrt(counts) * self._scales[rows]) @ self._steps[rows].astype(np.float32))

    def by_frequency(self, base: str, part: str, shown: float = 0) -> dict[str, float]:
        """Each sense's score before any context. `shown` is how likely it is in a picture."""
        lexicon, scores = self._lexicon, {}
        senses = lexicon.senses(base, part)[:_MOST_SENSES]
        visible = [
            bool(shown) and lexicon.facet(sense) in ("object", "scene") for sense, _ in senses
        ]
        # Among things, the counts mislead: they come from running prose, which has more mice in
        # its fields than on its desks.
        trust = 1 - 0.5 * shown * any(visible[:1])
        for rank, (sense, count) in enumerate(senses):
            scores[sense] = trust * (_COUNT * log(count + 1) + _RANK * log(rank + 1))
            if shown:
                is_name = base not in lexicon.wordnet.synset(sense).lemma_names()
                scores[sense] += _IF_VISIBLE * shown * visible[rank] + _IF_A_NAME * is_name
        return scores

    def ranked(
        self, base: str, part: str, nearby: set[str], page: Floats | None, shown: float = 0
    ) -> list[str]:
        """A word's senses, the likeliest first."""
        scores = self.by_frequency(base, part, shown)
        if len(scores) > 1 and (nearby or page is not None):
            others = nearby - set(content_words(base))
            context = _SENTENCE * self.vector(dict.fromkeys(others, 1))
            context += 0 if page is None else _PAGE * page
            for sense in scores:
                scores[sense] += float(self._of_sense(sense, base) @ context)
        return sorted(scores, key=scores.__getitem__, reverse=True)

    def _sense_vector(self, sense: str, base: str) -> Floats:
        itself = set(content_words(base))
        groups = self._definitions.own(sense), self._definitions.of_neighbours(sense)
        own, neighbours = (self.vector(dict.fromkeys(group - itself, 1)) for group in groups)
        return unit(own + neighbours)
