"""Language and fusion: FACTUAL, words with pixels, mismatched captions, and their share of the time.

python -m tests.benchmarks.fusion DATA_FOLDER
"""

import json
import random
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from nltk.stem import PorterStemmer

from cutline.engine import Engine
from cutline.records import Request
from cutline.vision import readers
from models import photos
from models.samples import described
from tests.benchmarks.labels import Judge, count_tags, f1
from tests.benchmarks.timing import unseen

STEM = PorterStemmer().stem


def tuples(triples):
    found = set()
    for triple in triples:
        stems = tuple(" ".join(map(STEM, part.lower().split())) for part in triple)
        found.add(stems[:1])
        if len(triple) == 3:
            found |= {stems[::2]} if triple[1] == "is" else {stems[2:], stems}
    return found


def triples_of(facets):
    for term in facets.object + facets.scene + facets.abstract:
        yield [term.label]
        yield from ([term.label, "is", str(a)] for a in [*term.attributes, term.count] if a)
    yield from ([r.subject, r.predicate, r.object] for r in facets.relation)


def factual(engine, data):
    scores, baselines = [], []
    for line in (data / "text" / "factual" / "dev.jsonl").read_text().splitlines():
        row = json.loads(line)
        found, truth = (
            list(triples_of(described(engine, row["caption"]).facets)),
            tuples(row["triples"]),
        )
        for kept, ours in (
            (scores, tuples(found)),
            (baselines, tuples(t for t in found if len(t) == 1)),
        ):
            kept.append(2 * len(ours & truth) / (len(ours) + len(truth)))
    print(
        f"FACTUAL tuple F1: Cutline {np.mean(scores):.3f}, its nouns alone {np.mean(baselines):.3f}"
    )


def words_and_pixels(engine, data):
    """The photos' pages have a true caption, and other photos' captions as the text around it."""
    everything, chance = photos.coco(data), random.Random(0)
    objects = photos.coco_classes(data)[: photos.COCO_OBJECTS]
    judge = Judge(engine, objects)
    counts = {name: Counter() for name in ("words", "pixels", "both")}
    for photo in (p for p in everything if p.is_general):
        around = [
            " ".join(other.captions[0] for other in chance.sample(everything, 3)) for _ in "12"
        ]
        caption, content = photo.captions[0], photo.path.read_bytes()
        for name, given in {
            "words": (caption, None, around),
            "pixels": ("", content),
            "both": (caption, content, around),
        }.items():
            found = {
                c
                for term in described(engine, *given).facets.object
                for c in judge.classes_of(term.label, term.sense)
            }
            count_tags(found, photo.objects, counts[name])
    print("object F1:", ", ".join(f"{name} {f1(c):.3f}" for name, c in counts.items()))


def mismatch(engine, data):
    chosen = photos.coco(data)[::2]
    scores, flags = {True: [], False: []}, Counter()
    for photo, other in zip(chosen, random.Random(0).sample(chosen, len(chosen)), strict=True):
        content = photo.path.read_bytes()
        for is_own, caption in ((True, photo.captions[0]), (False, other.captions[0])):
            scores[is_own].append(engine.analyse(content).similarity(caption))
            found = described(engine, caption, content).caption
            flags[is_own] += bool(found) and found.mismatch
    area = np.greater.outer(scores[True], scores[False]).mean()
    print(
        f"mismatch: ROC AUC {area:.3f}; flagged {flags[False]} shuffled and {flags[True]} own captions of {len(chosen)}"
    )


def share_of_time(engine, data):
    """WordNet's entries are kept once read, so a process gets quicker. No caption is seen twice."""
    chosen = photos.coco(data)
    engine.warm_up("facets")
    for name, part in (
        ("first 100 images", chosen[:100]),
        ("next 386", chosen[100:486]),
        ("last 100", chosen[486:]),
    ):
        vision, whole = [], []
        for photo in part:
            content = photo.path.read_bytes()
            start = time.perf_counter()
            readers.read(engine.analyse(unseen(content)), Request())
            middle = time.perf_counter()
            described(engine, photo.captions[3], content, (photo.captions[4], ""))
            vision.append(middle - start)
            whole.append(time.perf_counter() - middle)
        median, mean = (average(whole) / average(vision) - 1 for average in (np.median, np.mean))
        print(f"{name}: page, language and fusion add {median:.0%} (median), {mean:.0%} (mean)")


if __name__ == "__main__":
    for part in (share_of_time, factual, words_and_pixels, mismatch):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Engine(), Path(sys.argv[1]))
