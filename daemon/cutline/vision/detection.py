"""Boxes around the things that a noun names, and how many there are."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

import msgspec
import numpy as np
from PIL import Image
from scipy.special import expit, logit

from cutline import folders
from cutline.arrays import Floats, unit
from cutline.records import DetectedObject
from cutline.runtime.owlvit import OWLViT

_PROMPTS = ("{}", "a photo of a {}")
_LEAST_SCORE, _SHARE_OF_BEST = 0.08, 0.4
# Asked for a rare thing, the model gives weak boxes to related ones: a rocket for a spacesuit.
_LEAST_IF_RARE = 0.2
# Two boxes are around one thing if they share this much of their union, or of the smaller.
_SAME_THING, _PART_OF_IT = 0.4, 0.75
_MOST_BOXES = 30
_MOST_SQUEEZED = 1.5
MOST_COUNTED = 8
_SURE_OF_COUNT = 0.7
_CREDIBLE_SCORE, _SECOND_SCORE = 0.12, 0.15


@dataclass(frozen=True)
class Proposals:
    """One box for each patch, whatever it may hold."""

    corners: Floats
    """Left, top, right and bottom, in fractions of the image."""
    vectors: Floats
    offsets: Floats
    rivals: Floats
    """Each box's logit for the common thing that it is most like."""


@dataclass(frozen=True)
class Detections:
    """The boxes for one noun, the surest first."""

    candidates: tuple[DetectedObject, ...] = ()
    """Weak boxes help to count, but most of them are wrong unless the count is sure."""
    credible: tuple[DetectedObject, ...] = ()
    count: int | None = None
    are_several: bool = False

    def named(self, label: str) -> Self:
        credible = (DetectedObject(label, thing.confidence, thing.box) for thing in self.credible)
        return replace(self, credible=tuple(credible))


class BoxWeights(msgspec.Struct):
    """Fitted by `models/fit_boxes.py`, for the clues of the same names."""

    presence: list[float]
    confidence: list[float]
    count: list[float]


def query_for(model: OWLViT, noun: str) -> Floats:
    return unit(np.sum([model.query(prompt.format(noun)) for prompt in _PROMPTS], axis=0))


class Detector:
    def __init__(self, model: OWLViT) -> None:
        self._model = model
        self._query = lru_cache(6000)(partial(query_for, model))
        with np.load(folders.table("box-queries.npz")) as table:
            self._common_queries = table["queries"].astype(np.float32)
            self.common = dict(zip(table["nouns"].tolist(), self._common_queries, strict=True))
        self._weights = folders.weights("box-weights", BoxWeights)

    def propose(self, image: Image.Image) -> Proposals:
        # The model takes a square, and mistakes things that are squeezed too far. So it is padded.
        least = round(max(image.size) / _MOST_SQUEEZED)
        padded = Image.new("RGB", (max(image.width, least), max(image.height, least)), "grey")
        padded.paste(image)
        vectors, offsets, boxes = self._model.boxes(padded)
        stretch = np.divide(padded.size, image.size, dtype=np.float32)
        centres, sizes = (part * stretch for part in np.hsplit(boxes, 2))
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        rivals = (vectors @ self._common_queries.T + offsets).max(axis=1)
        return Proposals(corners, vectors, offsets, rivals)

    def presence_clues(self, proposals: Proposals, nouns: list[str], presence: Floats) -> Floats:
        """For each noun, the clues that it is there; `presence` is its probability so far."""
        logits = self._logits(proposals, nouns)
        box, best = logits.argmax(axis=0), logits.max(axis=0)
        so_far, area = logit(presence.clip(1e-4, 0.999)), _areas(proposals.corners[box]) + 1e-5
        behind_rivals = (best - proposals.rivals[box]).clip(max=0)
        columns = [np.ones_like(best), so_far, best, behind_rivals, np.log(area)]
        return np.asarray(np.column_stack(columns), np.float32)

    def revise(self, proposals: Proposals, nouns: list[str], presence: Floats) -> Floats:
        odds = self.presence_clues(proposals, nouns, presence) @ self._weights.presence
        return np.asarray(expit(odds), np.float32)

    def candidates(self, proposals: Proposals, noun: str) -> tuple[Floats, Floats]:
        """Non-maximum suppression: the boxes that are left, their scores and the next score."""
        scores = expit(self._logits(proposals, [noun])[:, 0])
        least = _LEAST_SCORE if noun in self.common else _LEAST_IF_RARE
        least, kept = max(least, _SHARE_OF_BEST * scores.max()), list[int]()
        for box in np.argsort(-scores).tolist():
            if not _repeats(proposals.corners[box], proposals.corners[kept]):
                if scores[box] < least or len(kept) == _MOST_BOXES:
                    break
                kept.append(box)
        starts, ends = np.hsplit(proposals.corners[kept], 2)
        return np.hstack([starts, ends - starts]), scores[[*kept, box]]

    def find(self, proposals: Proposals, noun: str) -> Detections:
        boxes, scores = self.candidates(proposals, noun)
        chances = expit(confidence_clues(scores[:-1]) @ self._weights.confidence).round(2)
        pairs = zip(chances.tolist(), boxes.astype(float).round(3).tolist(), strict=True)
        found = tuple(DetectedObject(noun, chance, tuple(box)) for chance, box in pairs)
        is_countable = 0 < len(found) <= MOST_COUNTED
        if is_countable and expit(count_clues(scores) @ self._weights.count) >= _SURE_OF_COUNT:
            return Detections(found, found, len(found), len(found) > 1)
        credible = found[: (scores[:-1] >= max(_CREDIBLE_SCORE, scores[0] / 2)).sum()]
        are_several = len(found) > 1 and bool(scores[1] >= _SECOND_SCORE)
        return Detections(found, credible, None, are_several)

    def _logits(self, proposals: Proposals, nouns: list[str]) -> Floats:
        queries = [self.common[n] if n in self.common else self._query(n) for n in nouns]
        return np.asarray(proposals.vectors @ np.transpose(queries) + proposals.offsets)


def confidence_clues(scores: Floats) -> Floats:
    """The model's own scores are far below the share of its boxes that are right."""
    return np.column_stack([np.ones_like(scores), logit(scores)])


def count_clues(scores: Floats) -> Floats:
    """A count holds where the weakest box is strong, and the next one is far behind."""
    return np.array([1, *np.log(scores[-2:] + 1e-6), len(scores) - 1], np.float32)


def _areas(corners: Floats) -> Floats:
    return np.asarray((corners[..., 2:] - corners[..., :2]).clip(0).prod(axis=-1))


def _repeats(box: Floats, others: Floats) -> bool:
    shared = _areas(np.hstack([np.maximum(box, others)[:, :2], np.minimum(box, others)[:, 2:]]))
    own, theirs = _areas(box), _areas(others)
    is_same = shared >= _SAME_THING * (own + theirs - shared)
    return bool((is_same | (shared >= _PART_OF_IT * np.minimum(own, theirs))).any())
