"""Fits `tables/label-weights.json` on the COCO photos.

python -m models.fit_label_weights DATA_FOLDER
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from scipy import optimize, special

from cutline import folders
from cutline.arrays import Floats, Integers, Mask
from cutline.vision.context import UNKNOWN
from cutline.vision.encoders import Encoders, Encoding
from cutline.vision.labelling import Labeller, LabelWeights
from cutline.vision.vocabulary import Vocabulary
from models import photos
from models.fit_context import ALIASES

# The web shows many things that COCO does not, so its sense of what is common counts only so far.
_MOST_COMMONNESS = 0.5


@dataclass(frozen=True)
class Example:
    photo: photos.Photo
    encoding: Encoding
    classes: Integers
    regions: Floats
    """The class and the cells of each true region, where the photo has a mask."""


def examples_of(encoders: Encoders, chosen: list[photos.Photo]) -> list[Example]:
    found = []
    for photo in chosen:
        regions = list(photo.true_regions())
        classes, cells = np.array([c for c, _ in regions], int), np.array([r for _, r in regions])
        found.append(Example(photo, encoders.encode(photo.image()), classes, cells))
    return found


def our_labels(vocabulary: Vocabulary, class_names: list[str]) -> Integers:
    """The position of each COCO class in our vocabulary, or -1."""
    positions = {label.name: n for n, label in enumerate(vocabulary.labels) if label.said}
    return np.array([positions.get(ALIASES.get(name, name), -1) for name in class_names])


class Fitter:
    def __init__(self, encoders: Encoders, class_names: list[str]) -> None:
        self._class_names = class_names
        self._class_embeddings = encoders.embed_labels(class_names)
        self._labeller = Labeller(encoders, Vocabulary.shipped(), _unfitted())
        self._ours = our_labels(self._labeller.vocabulary, class_names)
        labels, words = self._labeller.vocabulary.labels, self._labeller.words
        self._rare = [
            n
            for n, label in enumerate(labels)
            if label.said and label.kind == "thing" and words[n] == UNKNOWN
        ]

    def fit(self, examples: list[Example]) -> LabelWeights:
        weights = self._labeller.weights = _unfitted()
        masked = [example for example in examples if len(example.classes)]
        weights.view = self._fit_view(masked)
        weights.commonness = min(self._best("commonness", masked), _MOST_COMMONNESS)
        weights.subject = self._fit_subject(examples)
        weights.presence_alone = self._fit_presence(examples, len(weights.presence_alone))
        weights.presence = self._fit_presence(examples, len(weights.presence))
        weights.topics = self._best("topics", masked)
        weights.cohesion = self._best("cohesion", masked)
        weights.region = self._fit_region(masked)
        return weights

    def _fit_view(self, masked: list[Example]) -> list[float]:
        ingredients = np.concatenate(
            [self._labeller.ingredients(e.encoding, e.regions) for e in masked]
        )
        scores = self._class_embeddings @ ingredients
        truth = np.concatenate([example.classes for example in masked])

        def loss(mix: Floats) -> float:
            return -float(
                special.log_softmax(scores @ mix, axis=1)[np.arange(len(truth)), truth].mean()
            )

        return _rounded(optimize.minimize(loss, np.array([1.0, 0, 0])).x)

    def _best(self, name: str, masked: list[Example]) -> float:
        """The value of one weight at which the true regions' labels are likeliest."""

        def loss(value: float) -> float:
            setattr(self._labeller.weights, name, float(value))
            total = 0.0
            for example in masked:
                truth = self._ours[example.classes]
                verdict = self._labeller.weigh(example.encoding, segments=example.regions)
                total -= np.log(verdict.by_segment[np.arange(len(truth)), truth] + 1e-4)[
                    truth >= 0
                ].sum()
            return total

        best = optimize.minimize_scalar(loss, bounds=(0, 3), options={"xatol": 0.05})
        return round(float(best.x), 2)

    def _fit_presence(self, examples: list[Example], clue_count: int) -> list[float]:
        rows, truths = [], []
        for example in examples:
            clues = self._labeller.weigh(example.encoding).presence_clues[:, :clue_count]
            mask = example.photo.mask()
            names = {
                *example.photo.objects,
                *(
                    self._class_names[c]
                    for c in np.setdiff1d(mask if mask is not None else [], [photos.VOID])
                ),
            }
            present = self._ours[[name in names for name in self._class_names]]
            judged = np.setdiff1d(self._ours[: photos.COCO_OBJECTS if mask is None else None], [-1])
            if not example.photo.is_general:
                judged = np.setdiff1d(judged, self._ours[0])  # These all show a person.
            rows += [clues[judged], clues[self._rare]]
            is_present = np.isin(judged, self._labeller.vocabulary.lineage[present[present >= 0]])
            truths += [is_present, self._are_mentioned(example.photo)]
        return logistic(np.concatenate(rows), np.concatenate(truths))

    def _fit_subject(self, examples: list[Example]) -> list[float]:
        rows, truths = [], []
        objects = self._ours[: photos.COCO_OBJECTS]
        for example in examples:
            verdict = self._labeller.weigh(example.encoding)
            for name, label in zip(self._class_names, objects, strict=False):
                if verdict.in_whole[label] > 0.03:
                    rows.append(verdict.subject_clues[label])
                    truths.append(name in example.photo.objects)
        return logistic(np.array(rows), np.array(truths))

    def _are_mentioned(self, photo: photos.Photo) -> Mask:
        """For the rare labels, captions stand in for the truth. They leave much out, so the
        confidences of rare labels err on the low side."""
        text = f" {' '.join(photo.captions).lower()}"
        labels = self._labeller.vocabulary.labels
        return np.array([f" {labels[n].name.lower().split()[-1]}" in text for n in self._rare])

    def _fit_region(self, masked: list[Example]) -> list[float]:
        """A segment's label is right if it holds for the class that covers most of the segment."""
        lineage = self._labeller.vocabulary.lineage
        # To COCO, clothes that are worn are "person".
        judged = self._ours[[name != "clothes" for name in self._class_names]]
        rows, truths = [], []
        for example in masked:
            verdict = self._labeller.weigh(example.encoding)
            classes = self._ours[
                example.classes[(verdict.segments @ example.regions.T).argmax(axis=1)]
            ]
            for label in np.intersect1d(judged, np.flatnonzero(verdict.presence > 0.8)):
                rows.append(self._labeller.region_clues(verdict, label)[classes >= 0])
                truths += [label in lineage[c] or c in lineage[label] for c in classes if c >= 0]
        return logistic(np.concatenate(rows), np.array(truths))


def _unfitted() -> LabelWeights:
    return LabelWeights(
        [1, 0, 0],
        0,
        0,
        0,
        subject=[-9, 0],
        presence_alone=[0] * 9,
        presence=[0] * 10,
        region=[0] * 3,
    )


def logistic(clues: Floats, truth: Integers) -> list[float]:
    def loss(weights: Floats) -> tuple[float, Floats]:
        odds = clues @ weights
        return float(np.logaddexp(0, odds).sum() - truth @ odds), clues.T @ (
            special.expit(odds) - truth
        )

    return _rounded(optimize.minimize(loss, np.zeros(clues.shape[1]), jac=True).x)


def _rounded(values: Floats) -> list[float]:
    return [round(float(value), 3) for value in values]


def main(data: Path) -> None:
    encoders = Encoders()
    weights = Fitter(encoders, photos.coco_classes(data)).fit(
        examples_of(encoders, photos.coco(data))
    )
    table = folders.table("label-weights.json")
    table.write_bytes(msgspec.json.encode(weights) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
