"""Depth "full": tags, boxes, counts and the sentence on the COCO photos.

python -m tests.benchmarks.full DATA_FOLDER
"""

import re
import sys
from collections import Counter
from pathlib import Path

from cutline.api import describe_open_page
from cutline.engine import Engine
from cutline.records import Request
from cutline.sources.opener import Opener
from cutline.vision import captioning
from cutline.vision.readers import readers_for
from models import photos
from tests.benchmarks.labels import count_tags, f1

# CHAIR finds COCO's objects in a sentence by a list of words, apart from any of Cutline's parsing.
SYNONYMS = {
    "person": "people man men woman women boy girl child children kid baby lady ladies guy player surfer skier skateboarder snowboarder rider chef officer couple family batter",
    "bicycle": "bike",
    "motorcycle": "motorbike scooter",
    "airplane": "plane aeroplane aircraft jet",
    "car": "taxi van",
    "boat": "ship sailboat",
    "bird": "duck pigeon seagull goose geese parrot swan owl",
    "cat": "kitten",
    "dog": "puppy",
    "cow": "cattle bull",
    "sheep": "lamb goat",
    "handbag": "purse",
    "suitcase": "luggage",
    "skis": "ski",
    "sports ball": "ball",
    "baseball bat": "bat",
    "tennis racket": "racket racquet",
    "fire hydrant": "hydrant",
    "cup": "mug",
    "sandwich": "burger",
    "donut": "doughnut",
    "couch": "sofa",
    "dining table": "table desk",
    "tv": "television monitor",
    "laptop": "computer",
    "cell phone": "phone cellphone smartphone",
    "refrigerator": "fridge",
    "oven": "stove",
    "knife": "knives",
}


def named_objects(sentence, classes):
    words = {word: name for name in classes for word in [name, *SYNONYMS.get(name, "").split()]}
    pattern = "|".join(sorted(words, key=len, reverse=True))  # "Hot dog" before "dog".
    return {words[word] for word in re.findall(rf"\b({pattern})(?:e?s)?\b", sentence.lower())}


def judge_boxes(image, truth, counts):
    for thing in image.objects:
        counts["boxes"] += 1
        counts["right boxes"] += any(
            label == thing.label and photos.is_same_box(box, thing.box) for label, box in truth
        )
    for term in (term for term in image.facets.object if term.count):
        counts["counts"] += 1
        counts["right counts"] += term.count == sum(label == term.label for label, _ in truth)


def described(engine, path, request):
    with Opener(render=False) as opener, opener.open(str(path)) as page:
        return describe_open_page(engine, "", page, request).images[0]


def main(data):
    classes = photos.coco_classes(data)[: photos.COCO_OBJECTS]
    engine, tags, counts = Engine(), Counter(), Counter()
    for photo in photos.coco(data):
        if photo.is_general:
            image = described(engine, photo.path, Request("full", tuple(classes)))
            found = {term.label for term in image.facets.object + image.facets.scene}
            count_tags(found, photo.objects, tags)
            judge_boxes(image, photo.boxes, counts)
        image = described(engine, photo.path, Request("full"))
        if "sentence" in readers_for(image.type, Request("full")):
            drafts = captioning.drafts(engine.analyse(photo.path.read_bytes()), None, [])
            unchecked = next(iter(drafts), "")  # The model's own, without given opening words.
            # As CHAIR is defined, an object is there if it has a box or any caption names it.
            present = photo.objects | named_objects(" ".join(photo.captions), classes)
            counts["photos"] += 1
            counts["without"] += image.sentence is None
            for kind, sentence in (("unchecked", unchecked), ("checked", image.sentence or "")):
                named = named_objects(sentence, classes)
                counts[f"{kind} false"] += bool(named - present)
                counts[f"{kind} unboxed"] += bool(named - photo.objects)
                counts[f"{kind} true"] += len(named & present)
    print(f"tag F1 {f1(tags):.3f}")
    for kind in ("boxes", "counts"):
        print(f"{kind}: {counts[f'right {kind}'] / counts[kind]:.3f} right of {counts[kind]}")
    for kind in ("unchecked", "checked"):
        false, unboxed = (counts[f"{kind} {n}"] / counts["photos"] for n in ("false", "unboxed"))
        print(f"{kind}: CHAIR {false:.3f}, or {unboxed:.3f} by the boxes alone")
    print(f"true objects kept: {counts['checked true'] / counts['unchecked true']:.3f}")
    print(f"no sentence for {counts['without']} of {counts['photos']} photos")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
