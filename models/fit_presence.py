"""Fits `tables/presence-weights.json`: how likely a picture is to show a noun that someone names.

python -m models.fit_presence DATA_FOLDER

The examples are the web images that are not held out, and COCO photos that tags are not measured
on. Half of the absent things are those that often go with the present ones.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cutline.engine import Engine
from cutline.fusion.grounding import Grounder
from cutline.records import Request
from cutline.vision import readers
from models import photos
from models.logistic import logistic, write_weights

_EVERY = 4
_MOST = 3

Nouns = tuple[Path, list[str], list[str]]
"""An image, with things that it shows and things that it lacks."""


def coco_nouns(everything: list[photos.Photo], chosen: list[photos.Photo]) -> Iterator[Nouns]:
    chance = random.Random(0)
    classes = sorted({name for photo in everything for name in photo.objects})
    for photo in chosen:
        together = Counter[str]()
        for other in everything:
            if (photo.objects & other.objects) - {"person"}:
                together.update(sorted(other.objects))
        text = " ".join(photo.captions)
        absent = [
            n for n in classes if n not in photo.objects and not photos.has_any(text, n.split())
        ]
        # What nobody who described the photo has named is mostly too small to ask about.
        present = [
            name for name in sorted(photo.objects) if photos.has_any(text, name.split()[-1:])
        ]
        likeliest = max(absent, key=together.__getitem__)
        yield photo.path, present[:_MOST], [likeliest, chance.choice(absent)]


def web_nouns(engine: Engine, images: list[photos.WebImage]) -> Iterator[Nouns]:
    for image in images:
        (parse,) = engine.language.parse([image.reference])
        things = [
            n.label for n in parse.nouns if n.facet in ("object", "scene") and not n.name_kind
        ]
        if engine.analyse(image.path.read_bytes()).type in ("photo", "illustration"):
            yield image.path, things[:_MOST], image.absent[:_MOST]


def main(data: Path) -> None:
    engine, coco = Engine(), photos.coco(data)
    web = web_nouns(engine, [image for image in photos.web_images(data) if not image.is_held_out])
    unmeasured = [photo for photo in coco if not photo.is_general][::_EVERY]
    rows, truths = [], []
    for path, present, absent in [*web, *coco_nouns(coco, unmeasured)]:
        image = engine.analyse(path.read_bytes())
        objects = readers.read(image, Request("full")).objects_of(image)
        grounder = Grounder(image, objects, engine.language)
        for name in present + absent:
            for noun in engine.language.parse([f"the {name}"])[0].nouns[-1:]:
                rows.append(grounder.clues(noun))
                truths.append(name in present)
    write_weights("presence-weights", logistic(np.array(rows, np.float32), truths))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
