"""Fits `tables/label-weights.json` on the COCO photos.

python -m models.fit_label_weights DATA_FOLDER
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import optimize, special

from cutline.arrays import Floats, Integers, Mask
from cutline.engine import Engine
from cutline.vision.cooccurrence import UNKNOWN
from cutline.vision.models import VisionModels
from cutline.vision.scoring import Features, LabelScorer, LabelWeights
from cutline.vision.vocabulary import Vocabulary, embed_labels
from models import photos
from models.fit_context import ALIASES
from models.logistic import logistic, rounded, write_weights

# The web shows many things that COCO does not, so its sense of what is common counts only so far.
_MOST_COMMONNESS = 0.5


@dataclass(frozen=True)
class Example:
    photo: photos.Photo
    features: Features
    classes: Integers
    regions: Floats
    """The class and the cells of each true region, where the photo has a mask."""


def examples_of(models: VisionModels, chosen: list[photos.Photo]) -> list[Example]:
    found = []
    for photo in chosen:
        regions = list(photo.true_regions())
        classes, cells = np.array([c for c, _ in regions], int), np.array([r for _, r in regions])
        found.append(
            Example(photo, models.analyse(photo.path.read_bytes()).features, classes, cells)
        )
    return found


def our_labels(vocabulary: Vocabulary, class_names: list[str]) -> Integers:
    """The position of each COCO class in our vocabulary, or -1."""
    positions = {label.name: n for n, label in enumerate(vocabulary.labels) if label.said}
    return np.array([positions.get(ALIASES.get(name, name), -1) for name in class_names])


class Fitter:
    def __init__(self, models: VisionModels, class_names: list[str]) -> None:
        self._class_names = class_names
        self._class_embeddings = embed_labels(models.siglip, class_names)
        self._scorer = LabelScorer(models.siglip, Vocabulary.shipped(), _unfitted())
        self._ours = our_labels(self._scorer.vocabulary, class_names)
        labels, words = self._scorer.vocabulary.labels, self._scorer.words
        self._rare = [
            n
            for n, label in enumerate(labels)
            if label.said and label.kind == "thing" and words[n] == UNKNOWN
        ]

    def fit(self, examples: list[Example]) -> LabelWeights:
        weights = self._scorer.weights = _unfitted()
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
        components = np.concatenate(
            [self._scorer.view_components(e.features, e.regions) for e in masked]
        )
        scores = self._class_embeddings @ components
        truth = np.concatenate([example.classes for example in masked])

        def loss(mix: Floats) -> float:
            return -float(
                special.log_softmax(scores @ mix, axis=1)[np.arange(len(truth)), truth].mean()
            )

        return rounded(optimize.minimize(loss, np.array([1.0, 0, 0])).x)

    def _best(self, name: str, masked: list[Example]) -> float:
        """The value of one weight at which the true regions' labels are likeliest."""

        def loss(value: float) -> float:
            setattr(self._scorer.weights, name, float(value))
            total = 0.0
            for example in masked:
                truth = self._ours[example.classes]
                scores = self._scorer.score(example.features, segments=example.regions)
                chances = scores.by_segment[np.arange(len(truth)), truth][truth >= 0]
                total -= float(np.log(chances + 1e-4).sum())
            return total

        best = optimize.minimize_scalar(loss, bounds=(0, 3), options={"xatol": 0.05})
        return round(float(best.x), 2)

    def _fit_presence(self, examples: list[Example], clue_count: int) -> list[float]:
        rows, truths = [], []
        for example in examples:
            clues = self._scorer.score(example.features).presence_clues[:, :clue_count]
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
            is_present = np.isin(judged, self._scorer.vocabulary.lineage[present[present >= 0]])
            truths += [is_present, self._are_mentioned(example.photo)]
        return logistic(np.concatenate(rows), np.concatenate(truths))

    def _fit_subject(self, examples: list[Example]) -> list[float]:
        rows, truths = [], []
        objects = self._ours[: photos.COCO_OBJECTS]
        for example in examples:
            scores = self._scorer.score(example.features)
            for name, label in zip(self._class_names, objects, strict=False):
                if scores.in_whole[label] > 0.03:
                    rows.append(scores.subject_clues[label])
                    truths.append(name in example.photo.objects)
        return logistic(np.array(rows), np.array(truths))

    def _are_mentioned(self, photo: photos.Photo) -> Mask:
        """For the rare labels, captions stand in for the truth. They leave much out, so the
        confidences of rare labels err on the low side."""
        text = f" {' '.join(photo.captions).lower()}"
        labels = self._scorer.vocabulary.labels
        return np.array([f" {labels[n].name.lower().split()[-1]}" in text for n in self._rare])

    def _fit_region(self, masked: list[Example]) -> list[float]:
        """A segment's label is right if it holds for the class that covers most of the segment."""
        lineage = self._scorer.vocabulary.lineage
        # To COCO, clothes that are worn are "person".
        judged = self._ours[[name != "clothes" for name in self._class_names]]
        rows, truths = [], []
        for example in masked:
            scores = self._scorer.score(example.features)
            classes = self._ours[
                example.classes[(scores.segments @ example.regions.T).argmax(axis=1)]
            ]
            for label in np.intersect1d(judged, np.flatnonzero(scores.presence > 0.8)).tolist():
                rows.append(self._scorer.region_clues(scores, label)[classes >= 0])
                truths += [label in lineage[c] or c in lineage[label] for c in classes if c >= 0]
        return logistic(np.concatenate(rows), np.array(truths))


def _unfitted() -> LabelWeights:
    return LabelWeights(
        [1, 0, 0],
        0,
        0,
        0,
        subject=[-9, 0],
        presence_alone=[0] * 14,
        presence=[0] * 15,
        region=[0] * 3,
    )


def main(data: Path) -> None:
    models = VisionModels(Engine().store)
    fitter = Fitter(models, photos.coco_classes(data))
    write_weights("label-weights", fitter.fit(examples_of(models, photos.coco(data))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
