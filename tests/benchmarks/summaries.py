"""What the summary names of real web images, each described alone.

python -m tests.benchmarks.summaries DATA_FOLDER [facets|full]
"""

import sys
from pathlib import Path

import numpy as np

import cutline
from models import photos

HEARD = 250


def main(data, depths):
    for depth in depths:
        scores = {False: [], True: []}
        for image in photos.web_images(data):
            line = cutline.describe(image.path, depth).images[0].summary[:HEARD]
            named = [photos.has_any(line, words) for words in image.facts]
            scores[image.is_held_out].append(
                (named[0], np.mean(named), photos.has_any(line, image.absent))
            )
        for name, rows in (("held out", scores[True]), ("all", scores[True] + scores[False])):
            subject, facts, absent = np.mean(rows, axis=0)
            print(f"{depth}, {name} ({len(rows)}): subject named {subject:.3f}, facts named {facts:.3f}, absent {absent:.3f}")  # fmt: skip


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["facets", "full"])
