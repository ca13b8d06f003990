"""What goes with what: topics over label lists, and how often two labels are seen together."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from cutline import folders
from cutline.arrays import Floats, Integers

UNKNOWN = 0
"""The position of the word that stands for all those that the label lists lack."""

_PAGE_WORD_WEIGHT = 0.5
# Labels in one picture are far from independent, so each counts for less.
_TEMPERING = 0.6
_ROUNDS = 3


@dataclass(frozen=True)
class Cooccurrence:
    words: dict[str, int]
    commonness: Floats
    """The logarithm of each word's frequency."""
    topic_shares: Floats
    topic_lifts: Floats
    """For each word and topic, the logarithm of how much likelier the topic makes the word."""
    affinities: Floats
    """Pointwise mutual information, among the words at the start of the list."""

    @classmethod
    def shipped(cls) -> Cooccurrence:
        with np.load(folders.table("context.npz")) as table:
            words = {word: position for position, word in enumerate(table["words"].tolist())}
            names = "commonness", "topic_shares", "topic_lifts", "affinities"
            commonness, shares, lifts, steps = (table[name].astype(np.float32) for name in names)
            return cls(words, commonness, shares, lifts, steps / 16)

    def positions(self, words: Iterable[str]) -> Integers:
        return np.array([self.words.get(word.lower(), UNKNOWN) for word in words], np.intp)

    def topic_support(self, words: Integers, beliefs: Floats, page_words: Iterable[str]) -> Floats:
        """For each label, how much likelier the topics of all the other evidence make it."""
        known = np.flatnonzero(words != UNKNOWN)
        lifts = self.topic_lifts[words[known]]
        votes = _TEMPERING * beliefs[known, None] * lifts
        from_page = self.topic_lifts[np.unique(self.positions(page_words))].sum(axis=0)
        from_all = votes.sum(axis=0) + _TEMPERING * _PAGE_WORD_WEIGHT * from_page
        everything = np.log(self.topic_shares) + from_all
        others = np.exp(everything - everything.max() - votes)
        support = np.zeros(len(words), np.float32)
        support[known] = np.log((others * np.exp(lifts)).sum(axis=1) / others.sum(axis=1))
        return support

    def smooth(self, scores: Floats, borders: Floats, words: Integers, strength: float) -> Floats:
        """Probabilities for the labels of all parts together.

        A labelling's energy is minus its scores, minus the affinities of the labels of parts that
        touch. Mean-field updates lower it.
        """
        neighbours = borders / np.maximum(borders.sum(axis=1, keepdims=True), 1)
        known = np.flatnonzero((words != UNKNOWN) & (words < len(self.affinities)))
        beliefs = softmax(scores)
        for _ in range(_ROUNDS):
            seen = np.zeros((len(scores), len(self.affinities)), np.float32)
            np.add.at(seen.T, words[known], (neighbours @ beliefs[:, known]).T)
            adjusted = scores.copy()
            adjusted[:, known] += strength * (seen @ self.affinities)[:, words[known]]
            beliefs = softmax(adjusted)
        return beliefs


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=-1, keepdims=True), np.float32)
