"""Search: recall on photos, on names and on swapped captions, and speed at 100,000 images.

python -m tests.benchmarks.search DATA_FOLDER [photos|names|swaps|speed]
"""

import json
import random
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from cutline.api import describe_open_page
from cutline.arrays import unit
from cutline.engine import Engine
from cutline.library.entries import Search
from cutline.library.features import stem, words_in
from cutline.library.indexing import indexed
from cutline.library.search import Searcher
from cutline.records import Request, Update
from cutline.runtime.siglip import SigLIP
from cutline.sources.opener import Opener
from models import photos as photo_sets
from models.samples import captioned, scratch_library
from tests.benchmarks.timing import side_by_side


def first_source(searcher, query):
    return next((hit.source for hit in searcher.search(Search(query, 1)).hits), None)


def bags(documents, queries):
    """Both as tf-idf rows over the documents' stems."""
    counts = [Counter(map(stem, words_in(text))) for text in [*documents, *queries]]
    stems = sorted(set().union(*counts[: len(documents)]))
    matrix = np.array([[count[word] for word in stems] for count in counts], np.float32)
    matrix = np.log1p(matrix) * np.log(
        1 + len(documents) / (matrix[: len(documents)] > 0).sum(axis=0)
    )
    return unit(matrix[: len(documents)]), unit(matrix[len(documents) :])


def cosines(documents, queries):
    ours, theirs = bags(documents, queries)
    return theirs @ ours.T


def distributional(documents, queries):
    """Escalante et al.: a term is the documents that it occurs in (DOR), or the terms that it
    occurs with (TCOR), and a text is the sum of its terms."""
    ours, theirs = bags(documents, queries)
    present = (ours > 0).astype(np.float32)
    for name, counts in (("DOR", present.T), ("TCOR", present.T @ present)):
        breadth = np.log(len(counts) / np.maximum((counts > 0).sum(axis=0), 1))
        terms = unit((counts > 0) * (1 + np.log(np.maximum(counts, 1))) * breadth)
        yield name, unit(theirs @ terms) @ unit(ours @ terms).T


def photos(engine, data):
    chosen = photo_sets.coco(data)[:414]
    queries, words = ([photo.captions[n] for photo in chosen] for n in (1, 0))
    with scratch_library() as library:
        vectors, labels = [], []
        for photo in chosen:
            kept = captioned(engine, photo.captions[0], photo.path.read_bytes())
            library.keep(photo.path.name, None, [kept])
            vectors.append(np.frombuffer(kept.vector, "<f2"))
            seen = captioned(engine, "", photo.path.read_bytes()).description.facets
            labels.append(" ".join(term.label for term in seen.object + seen.scene))
        searcher = Searcher(engine)
        right = [
            first_source(searcher, q) == p.path.name for q, p in zip(queries, chosen, strict=True)
        ]
        further = [(query, n) for n, photo in enumerate(chosen) for query in photo.captions[2:]]
        also = [first_source(searcher, query) == chosen[n].path.name for query, n in further]
    bare = [
        (np.array(vectors, np.float32) @ engine.embed_text(query)).argmax() == n
        for query, n in further
    ]
    print(
        f"with the further captions as queries: {np.mean(also):.3f}, pixels only {np.mean(bare):.3f}"
    )
    embedded = np.array([engine.embed_text(query) for query in queries])
    both = [f"{said} {seen}" for said, seen in zip(words, labels, strict=True)]
    rivals = {
        "pixels only": embedded @ np.array(vectors, np.float32).T,
        "words only": cosines(words, queries),
        "labels only": cosines(labels, queries),
        "late fusion of words and labels": cosines(words, queries) + cosines(labels, queries),
        **dict(distributional(both, queries)),
    }
    print(f"recall@1 of Cutline: {np.mean(right):.3f}")
    for name, scores in rivals.items():
        print(f"  {name}: {np.mean(scores.argmax(axis=1) == np.arange(len(chosen))):.3f}")


def names(engine, data):
    """The query is a person's name. A hit is right if its own caption or alt has that name."""
    kept = []
    with scratch_library() as library, Opener(render=False) as opener:
        for path in sorted((data / "pages" / "news").rglob("*.html*")):
            with opener.open(str(path)) as opened:
                page = describe_open_page(engine, path.name, opened, Request())
            for position, image in enumerate(page.images):
                if image.role == "content":
                    new = indexed(engine, page, Update(position, image, True), None)
                    library.keep(f"{len(kept)}", page.title, [new])
                    kept.append((page.title or "", image))
        searcher = Searcher(engine)
        own = [f"{i.caption.text if i.caption else ''} {i.alt or ''}" for _, i in kept]
        terms = (term for _, image in kept for term in image.facets.object)
        queries = sorted(
            {t.label for t in terms if t.specific and " " in t.label and "caption" in t.evidence}
        )
        found = [first_source(searcher, query) for query in queries]
    texts = [f"{title} {text}" for (title, _), text in zip(kept, own, strict=True)]
    firsts = {
        "Cutline": [int(source or 0) for source in found],
        "words only, with titles": cosines(texts, queries).argmax(axis=1),
        "words only, without": cosines(own, queries).argmax(axis=1),
    }
    for name, rows in firsts.items():
        right = [query in own[row] for query, row in zip(queries, rows, strict=True)]
        print(f"{len(queries)} names over {len(kept)} images, {name}: {np.mean(right):.3f}")


def swaps(engine, data):
    pairs = (data / "text" / "swaps.jsonl").read_text("utf-8").splitlines()
    lines = Path(__file__).with_name("rewordings.tsv").read_text("utf-8").splitlines()[1:]
    ours, plain = [], []
    for number, query in (line.split("\t") for line in lines):
        pair = json.loads(pairs[int(number) - 1])
        with scratch_library() as library:
            for name in ("caption", "negative"):
                library.keep(name, None, [captioned(engine, pair[name], None)])
            hits = Searcher(engine).search(Search(query, 2)).hits
        scores = {hit.source: hit.score for hit in hits}
        lead = scores.get("caption", -9) - scores.get("negative", -9)
        ours.append((np.sign(lead) + 1) / 2 if hits else 0)
        first, second = cosines([pair["caption"], pair["negative"]], [query])[0].round(5)
        plain.append((np.sign(first - second) + 1) / 2)
    for name, part in (
        ("odd, tuned on", slice(0, None, 2)),
        ("even", slice(1, None, 2)),
        ("all", slice(None)),
    ):
        print(
            f"swaps, {name}: Cutline {np.mean(ours[part]):.3f}, bag of words {np.mean(plain[part]):.3f}"
        )
    print(f"  ties, which count a half: {ours.count(0.5)} of {len(ours)}")


def speed(engine, data):
    """The library holds real descriptions over and over, each with its vector shaken a little."""
    chosen, chance = photo_sets.coco(data)[:200], np.random.default_rng(0)
    real = [captioned(engine, photo.captions[0], photo.path.read_bytes()) for photo in chosen]

    def copy(number):
        kept = real[number % len(real)]
        vector = unit(np.frombuffer(kept.vector, "<f2") + chance.normal(0, 0.01, 768))
        described = replace(
            kept.description, sha256=f"{random.Random(number).getrandbits(256):064x}"
        )
        return replace(kept, description=described, vector=vector.astype("<f2").tobytes())

    with scratch_library() as library:
        for size in (1000, 100_000):
            while (count := library.count()) < size:
                library.keep(
                    f"https://example.org/{count}", None, [*map(copy, range(count, count + 500))]
                )
            taken = []
            for kept in map(copy, range(-size - 500, -size)):
                start = time.perf_counter()
                library.keep("https://example.org/", None, [kept])
                taken.append(1000 * (time.perf_counter() - start))
            print(f"adding one image to {size:,}: {np.median(taken):.2f} ms")
        searcher, matrix = Searcher(engine), chance.random((100_000, 768), np.float32)
        start = time.perf_counter()
        searcher.search(Search())
        print(f"reading the index: {time.perf_counter() - start:.1f} s")
        embed = engine.store.open(SigLIP).embed_texts
        rivals = {
            "Cutline": lambda query: searcher.search(Search(query, 20)),
            "embedding and a bare scan": lambda query: (matrix @ embed([query])[0]).argmax(),
        }
        for name, times in side_by_side(
            rivals, [photo.captions[1] for photo in chosen[:120]], rounds=1
        ).items():
            print(f"{name}: {np.median(times):.1f} ms")


if __name__ == "__main__":
    for part in (photos, names, swaps, speed):
        if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
            part(Engine(), Path(sys.argv[1]))
