"""Accuracy of regions and tags, with what cohesion and topics each add.

python -m tests.benchmarks.labels DATA_FOLDER

The label weights are fitted on COCO, so each half of its photos is judged with weights fitted on
the other half. Nothing is fitted on MSRC, which is judged with the shipped weights.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image, ImageChops, ImageDraw

from cutline.engine import Engine
from cutline.records import Request
from cutline.vision import readers
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.models import VisionModels
from cutline.vision.scoring import LabelWeights
from cutline.vision.vocabulary import Vocabulary, embed_labels
from models import photos
from models.fit_label_weights import Fitter, examples_of, our_labels


class Variant(VisionModels):
    """With other weights. All variants share each photo's results, so that it is encoded once."""

    RESULTS = defaultdict(dict)  # noqa: RUF012

    def analyse(self, content):
        return ImageAnalysis(content, self, self.RESULTS[hash(content)])

    def objects_in(self, photo, labels=()):
        request = Request(labels=labels)
        return readers.read(self.analyse(photo.path.read_bytes()), request).objects


def variants(weights):
    no_topics = {"topics": 0, "presence": [*weights.presence_alone, 0]}
    return {
        "Cutline": weights,
        "without cohesion": replace(weights, cohesion=0),
        "without topics": replace(weights, **no_topics),
        "without either": replace(weights, cohesion=0, **no_topics),
    }


def painted(regions, names, size):
    """The class of each pixel, from the outlines as a user gets them."""
    classes = np.full(size[::-1], -1)
    for region in regions:
        inside = Image.new("1", size)
        for ring in region.outline:
            layer = Image.new("1", size)
            ImageDraw.Draw(layer).polygon([(x * size[0], y * size[1]) for x, y in ring], fill=1)
            inside = ImageChops.logical_xor(inside, layer)
        classes[np.asarray(inside)] = names.index(region.label)
    return classes


def count_regions(models, photo, names, counts):
    mask = photo.mask()
    counts["right pixels"] += (
        painted(models.objects_in(photo, names).regions, names, mask.shape[::-1]) == mask
    ).sum()
    counts["pixels"] += (mask != photos.VOID).sum()
    if regions := list(photo.true_regions()):
        tagger = models.list_tagger(names)
        cells = np.array([cells for _, cells in regions])
        scores = tagger.scorer.score(
            models.analyse(photo.path.read_bytes()).features, segments=cells
        )
        tags = tagger.segment_tags(scores)
        counts["right regions"] += sum(
            t.label.name == names[c] for t, (c, _) in zip(tags, regions, strict=True)
        )
        counts["regions"] += len(regions)


def count_tags(found, truth, counts):
    counts.update(right=len(found & truth), found=len(found), true=len(truth))


def f1(counts):
    return 2 * counts["right"] / (counts["found"] + counts["true"])


def region_figures(counts):
    regions, pixels = (counts[f"right {unit}"] / counts[unit] for unit in ("regions", "pixels"))
    return f"regions {regions:.3f}, pixels {pixels:.3f}"


def msrc(engine, data):
    folder = data / "photos" / "msrc"
    names = tuple((folder / "classes.txt").read_text().split())
    for name, weights in variants(LabelWeights.shipped()).items():
        models, counts = Variant(engine.store, weights), Counter()
        for path in sorted((folder / "images").iterdir()):
            count_regions(models, photos.Photo(path), names, counts)
        print(f"MSRC-21, {name}: {region_figures(counts)}")


class Judge:
    """Judges labels of the open vocabulary that are COCO's objects, or kinds of them."""

    def __init__(self, engine, objects):
        self._lexicon = engine.language.lexicon
        self._vocabulary = vocabulary = Vocabulary.shipped()
        self._positions = {label.name: n for n, label in enumerate(vocabulary.labels) if label.said}
        self._objects = dict(zip(objects, our_labels(vocabulary, objects), strict=True))

    def classes_of(self, word, sense):
        """The COCO objects that a word in a sense is, or is a kind of."""
        labels = self._vocabulary.labels
        position = self._positions.get("person" if word == "people" else word)
        lineage = [] if position is None else self._vocabulary.lineage[position]
        return {
            name
            for name, ours in self._objects.items()
            if ours in lineage
            or word.removesuffix("s") == name
            or self._is_kind(sense, labels[ours])
        }

    def _is_kind(self, sense, general):
        # "Stop sign" has the sense of any sign, which not every sign is a kind of.
        is_exact = self._lexicon.base(general.name, "n") is not None
        return bool(sense) and is_exact and self._lexicon.sense(sense).is_a(general.sense)


def coco(engine, data):
    classes = photos.coco_classes(data)
    objects = tuple(classes[: photos.COCO_OBJECTS])
    distinct = tuple(f"{name}{' ' * classes[:n].count(name)}" for n, name in enumerate(classes))
    shipped, judge = Variant(engine.store), Judge(engine, objects)
    examples, fitter = examples_of(shipped, photos.coco(data)), Fitter(shipped, classes)
    listed, stuff = ({name: Counter() for name in variants(LabelWeights.shipped())} for _ in "12")
    judged = Counter()
    for half in (0, 1):
        tested = [e.photo for e in examples[half::2] if e.photo.is_general]
        for name, weights in variants(fitter.fit(examples[1 - half :: 2])).items():
            models = Variant(engine.store, weights)
            for photo in tested:
                tags = models.objects_in(photo, objects).tags
                count_tags({tag.label.name for tag in tags}, photo.objects, listed[name])
                if photo.mask() is not None:
                    count_regions(models, photo, distinct, stuff[name])
                if name == "Cutline":
                    tags = found.tags if (found := models.objects_in(photo)) else []
                    meant = [judge.classes_of(t.label.name, t.label.sense) for t in tags]
                    judged.update(
                        said=sum(map(bool, meant)),
                        right=sum(bool(m & photo.objects) for m in meant),
                    )
                    judged.update(
                        true=len(photo.objects), recalled=len(photo.objects & set().union(*meant))
                    )
    for name in listed:
        print(f"COCO, {name}: tag F1 {f1(listed[name]):.3f}")
        print(f"COCO-Stuff, {name}: {region_figures(stuff[name])}")
    whole = baseline(examples, shipped.siglip, objects)
    print(f"COCO, SigLIP on the whole image, best threshold: tag F1 {whole:.3f}")
    precision, recall = judged["right"] / judged["said"], judged["recalled"] / judged["true"]
    print(
        f"COCO, open vocabulary: precision {precision:.3f} of {judged['said']}, recall {recall:.3f}"
    )


def baseline(examples, siglip, objects):
    general = [example for example in examples if example.photo.is_general]
    scores = np.array([e.features.whole for e in general]) @ embed_labels(siglip, objects).T
    truth = np.array([[name in e.photo.objects for name in objects] for e in general])
    hits = np.cumsum(truth.ravel()[np.argsort(-scores.ravel())])
    return (2 * hits / (np.arange(1, hits.size + 1) + truth.sum())).max()


if __name__ == "__main__":
    for part in (msrc, coco):
        part(Engine(), Path(sys.argv[1]))
