"""Questions about what a picture shows, and about what it lacks.

python -m tests.benchmarks.questions DATA_FOLDER

The images are those that the chance of presence is not fitted on.
"""

import sys
from collections import Counter
from itertools import cycle
from pathlib import Path

from cutline.answering import answers
from cutline.engine import Engine
from models import photos
from models.fit_presence import coco_nouns, web_nouns

FORMS = [
    "What colour is the {}?",
    "Where is the {}?",
    "What does the {} look like?",
    "What is next to the {}?",
    "Is the {} large?",
]


def judge(engine, examples):
    counts, forms = Counter(), cycle(FORMS)
    for path, present, absent in examples:
        image = engine.analyse(path.read_bytes())
        for name in present + absent:
            *_, answer = answers(engine, image, next(forms).format(name), "")
            is_declined = answer.answer.startswith("I can't") or answer.answered_by is None
            kind = "true" if name in present else "false"
            counts.update({kind: 1, f"{kind} declined": is_declined})
    declined, answered = counts["false declined"], counts["true"] - counts["true declined"]
    return (
        f"false premises declined {declined / counts['false']:.3f} of {counts['false']}, "
        f"true ones answered {answered / counts['true']:.3f} of {counts['true']}"
    )


def main(data):
    engine, coco = Engine(), photos.coco(data)
    held_out = [image for image in photos.web_images(data) if image.is_held_out]
    general = [photo for photo in coco if photo.is_general]
    print(f"COCO: {judge(engine, coco_nouns(coco, general))}")
    print(f"web images: {judge(engine, web_nouns(engine, held_out))}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
