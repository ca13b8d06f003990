"""Fits `tables/box-queries.npz` and `tables/box-weights.json`, the second on the COCO photos.

python -m models.fit_boxes DATA_FOLDER
"""

import sys
from pathlib import Path

import msgspec
import numpy as np

from cutline import folders
from cutline.arrays import Floats, Mask
from cutline.vision.detection import Queries
from cutline.vision.sight import Eyes
from models import photos
from models.fit_label_weights import logistic, our_labels


def write_queries(eyes: Eyes) -> None:
    """For the things that label lists often hold. The detector knows the others too little."""
    labeller, queries = eyes.open_naming.labeller, Queries()
    nouns = [
        label.name
        for n, label in enumerate(labeller.vocabulary.labels)
        if label.said
        and label.kind == "thing"
        and labeller.is_common(n)
        and not labeller.vocabulary.is_broad[n]
    ]
    vectors = np.array([queries.of(noun) for noun in nouns], np.float16)
    np.savez_compressed(folders.table("box-queries.npz"), nouns=nouns, queries=vectors)


def examples(eyes: Eyes, photo: photos.Photo, classes: list[str]) -> tuple[Floats, Mask]:
    """The clues and the truth for each of COCO's objects."""
    labeller, image = eyes.open_naming.labeller, photo.image()
    ours = our_labels(labeller.vocabulary, classes)
    nouns = [labeller.vocabulary.labels[n].name for n in ours]
    presence = labeller.weigh(eyes.encoders.encode(image)).presence[ours]
    clues = eyes.detector.clues(eyes.detector.propose(image), nouns, presence)
    return clues, np.array([name in photo.objects for name in classes])


def fit(eyes: Eyes, chosen: list[photos.Photo], classes: list[str]) -> list[float]:
    clues, truths = zip(*(examples(eyes, photo, classes) for photo in chosen), strict=True)
    return logistic(np.concatenate(clues), np.concatenate(truths))


def main(data: Path) -> None:
    eyes = Eyes()
    write_queries(eyes)
    # The photos that tags are measured on are left out.
    training = [photo for photo in photos.coco(data) if not photo.is_general]
    # These all show a person, which is the first class.
    weights = fit(eyes, training, photos.coco_classes(data)[1 : photos.COCO_OBJECTS])
    folders.table("box-weights.json").write_bytes(msgspec.json.encode(weights) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
