"""Fits `tables/box-queries.npz` and `tables/box-weights.json`, the second on the COCO photos.

python -m models.fit_boxes DATA_FOLDER
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cutline import folders
from cutline.arrays import Floats
from cutline.engine import Engine
from cutline.runtime.owlvit import OWLViT
from cutline.vision import detection
from cutline.vision.models import VisionModels
from models import photos
from models.fit_label_weights import our_labels
from models.logistic import logistic, write_weights


def write_queries(models: VisionModels, model: OWLViT) -> None:
    """For the things that label lists often hold. The detector knows the others too little."""
    nouns = [models.tagger.vocabulary.labels[n].name for n in models.tagger.common_things]
    vectors = np.array([detection.query_for(model, noun) for noun in nouns], np.float16)
    np.savez_compressed(folders.table("box-queries.npz"), nouns=nouns, queries=vectors)


def examples(
    models: VisionModels, photo: photos.Photo, classes: list[str]
) -> Iterator[tuple[str, Floats, bool]]:
    """Which weights each is for, its clues, and the truth."""
    image, detector = models.analyse(photo.path.read_bytes()), models.detector
    ours = our_labels(models.tagger.vocabulary, classes)
    nouns = [models.tagger.vocabulary.labels[n].name for n in ours]
    presence = models.tagger.scorer.score(image.features).presence[ours]
    clues = detector.presence_clues(image.proposals, nouns, presence)
    for name, noun, own in zip(classes, nouns, clues, strict=True):
        if name != classes[0]:  # These photos all show a person, which is the first class.
            yield "presence", own, name in photo.objects
        if truth := [box for label, box in photo.boxes if label == name]:
            boxes, scores = detector.candidates(image.proposals, noun)
            for box, row in zip(boxes.tolist(), detection.confidence_clues(scores), strict=False):
                yield "confidence", row, any(photos.is_same_box(box, true) for true in truth)
            if 0 < len(boxes) <= detection.MOST_COUNTED:
                yield "count", detection.count_clues(scores), len(boxes) == len(truth)


def main(data: Path) -> None:
    store = Engine().store
    write_queries(models := VisionModels(store), store.open(OWLViT))
    classes, clues, truths = photos.coco_classes(data), defaultdict(list), defaultdict(list)
    # The photos that tags and boxes are measured on are left out.
    for photo in (photo for photo in photos.coco(data) if not photo.is_general):
        for name, row, truth in examples(models, photo, classes[: photos.COCO_OBJECTS]):
            clues[name].append(row)
            truths[name].append(truth)
    write_weights("box-weights", {n: logistic(np.array(clues[n]), truths[n]) for n in clues})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
