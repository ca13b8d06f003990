"""Fits `tables/search-weights.json` on the COCO photos and their captions.

python -m models.fit_search DATA_FOLDER
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
from scipy import optimize, special

from cutline import folders
from cutline.arrays import Floats
from cutline.library.entries import Keepsake
from cutline.library.index import Index
from cutline.library.keeping import embedding_model, keepsake_of
from cutline.library.ranking import CLUES, clues_for, concepts_of
from cutline.library.store import Library
from cutline.page.markup import read_html
from cutline.pipeline import describe_page, describer
from cutline.records import PageDescription, Request
from cutline.sources.page import OpenPage
from models import photos

# Captions of different photos seldom differ in binding alone, so they say little about its worth.
_LEAST = {"is": 0.5, "count": 0.25, "does": 0.25, "link": 0.25, "pair": 0.25, "company": 0.1}


@contextmanager
def scratch_library() -> Iterator[Library]:
    with TemporaryDirectory() as home:
        os.environ["CUTLINE_HOME"] = home
        with Library() as library:
            yield library


def captioned(caption: str, content: bytes | None, source: str = "") -> Keepsake:
    figure = f"<figure><img src=x.jpg><figcaption>{escape(caption)}</figcaption></figure>"
    page = OpenPage(read_html(f"<html lang=en><article>{figure}", ""), lambda *_: content)
    *_, update = describe_page(page, Request())
    return keepsake_of(PageDescription(source=source), 0, update.description, content, describer())


def clues_of(index: Index, query: str) -> Floats:
    (vector,) = describer().eyes.encoders.embed_texts([query])
    clues, _ = clues_for(concepts_of(query, describer().reader), index, index.cosines(vector))
    clues[-1] = index.wordings(np.arange(len(index.columns))) @ vector
    return clues


def fit(index: Index, queries: list[tuple[int, str]]) -> Floats:
    """The weights that make each query's own row likeliest."""
    clues = np.array([clues_of(index, query) for _, query in queries])
    own = np.array([clues[n, :, row] for n, (row, _) in enumerate(queries)]).sum(axis=0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = np.einsum("qcr,c->qr", clues, weights)
        expected = np.einsum("qcr,qr->c", clues, special.softmax(scores, axis=1))
        return float(special.logsumexp(scores, axis=1).sum() - own @ weights), expected - own

    bounds = [(_LEAST.get(clue, 0), None) for clue in CLUES]
    return np.asarray(optimize.minimize(loss, np.ones(len(CLUES)), jac=True, bounds=bounds).x)


def main(data: Path) -> None:
    # The benchmark searches the first 414. Few of the others would be told apart too easily, so
    # all are in the library, but only the others are asked for.
    everything = photos.coco(data)
    with scratch_library() as library:
        for photo in everything:
            library.keep(
                photo.path.name, None, [captioned(photo.captions[0], photo.path.read_bytes())]
            )
        index = Index(library, embedding_model())
        index.refresh()
        asked = list(enumerate(everything))[414:]
        weights = fit(index, [(row, query) for row, photo in asked for query in photo.captions[1:]])
    table = dict(zip(CLUES, weights.round(2).tolist(), strict=True))
    folders.table("search-weights.json").write_bytes(msgspec.json.encode(table) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
