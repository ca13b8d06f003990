"""Asking an image about a noun that the page suggests."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import expit

from cutline.arrays import Floats
from cutline.vision.labelling import SHARPNESS, Verdict
from cutline.vision.naming import Tag
from cutline.vision.sight import Eyes, Sight

_DOUBTFUL = 0.55
_NEVER_RULED_OUT = 0.02
# The logarithm of how much likelier the nouns' topics must make a thing.
_FITTING = 0.2


@dataclass(frozen=True)
class Finding:
    presence: float
    regions: list[int]
    """The regions that look like it."""
    is_everyday: bool = False


class Prober:
    def __init__(self, eyes: Eyes) -> None:
        self._eyes = eyes
        self._labeller = eyes.open_naming.labeller
        self.embed = lru_cache(maxsize=2000)(lambda text: eyes.encoders.embed_texts([text])[0])

    def likeness(self, sight: Sight, text: str) -> float:
        """The cosine between a text and the whole image."""
        return float(self.embed(text) @ sight.embedding) if sight.embedding is not None else 0.0

    def companions(self, verdict: Verdict, nouns: list[str]) -> list[Tag]:
        """Things that the pixels alone leave in doubt, but that go with these nouns."""
        labeller = self._labeller
        labels = labeller.vocabulary.labels
        support = labeller.context.topic_support(
            labeller.words, np.zeros_like(verdict.presence), nouns
        )
        return [
            Tag(labels[n], float(verdict.presence[n]))
            for n in np.flatnonzero(
                (verdict.presence >= _DOUBTFUL) & (support >= _FITTING)
            ).tolist()
            if labels[n].said
            and labels[n].kind == "thing"
            and labeller.is_common(n)
            and not labeller.vocabulary.is_broad[n]
        ]

    def known(self, sight: Sight, verdict: Verdict, label: int) -> Finding:
        """For a label of the vocabulary, which has been weighed already."""
        odds = self._labeller.region_clues(verdict, label) @ self._labeller.weights.region
        presence, own = float(verdict.presence[label]), self._labeller.vocabulary.labels[label]
        is_everyday = self._labeller.is_common(label)
        if own.kind == "thing" and not is_everyday:  # The others have been sought already.
            presence = self._with_boxes(sight, own.name, presence)
        return Finding(presence, _regions(sight, verdict, expit(odds)), is_everyday)

    def novel(self, sight: Sight, verdict: Verdict, noun: str) -> Finding:
        """For any other noun, which has to hold its own against the whole vocabulary."""
        embedding = self.embed(f"a photo of a {noun}")
        in_whole = expit(
            SHARPNESS * self.likeness(sight, f"a photo of a {noun}") - verdict.rivals[-1]
        )
        by_part = expit(
            verdict.views @ embedding + self._labeller.expected_prior - verdict.rivals[:-1]
        )
        presence = max(1.5 * in_whole, np.sqrt(in_whole * by_part.max()))
        by_segment = by_part[: len(verdict.segments)]
        # These chances are not calibrated, so only the likeliest place is taken.
        regions = _regions(sight, verdict, by_segment * (by_segment == by_segment.max()))
        return Finding(self._with_boxes(sight, noun, min(float(presence), 0.95)), regions)

    def _with_boxes(self, sight: Sight, noun: str, presence: float) -> float:
        """The detector knows few rare things, so it can only speak for one."""
        if sight.proposals is None:
            return presence
        prior = np.array([max(presence, _NEVER_RULED_OUT)], np.float32)
        return max(presence, float(self._eyes.detector.revise(sight.proposals, [noun], prior)[0]))


def _regions(sight: Sight, verdict: Verdict, by_segment: Floats) -> list[int]:
    if sight.region_cells is None:
        return []
    chances = sight.region_cells @ (by_segment @ verdict.segments) / sight.region_cells.sum(axis=1)
    found: list[int] = np.flatnonzero(chances >= 0.45).tolist()
    return found
