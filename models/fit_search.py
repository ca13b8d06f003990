"""Fits `tables/search-weights.json` on the COCO photos and their captions.

python -m models.fit_search DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from scipy import optimize, special

from cutline.arrays import Floats
from cutline.engine import Engine
from cutline.library.index import Index
from cutline.library.indexing import INDEXER
from cutline.library.ranking import CLUES, clues_for, concepts_of
from models import photos
from models.logistic import write_weights
from models.samples import captioned, scratch_library

# Captions of different photos seldom differ in binding alone, so they say little about its worth.
_LEAST = {"is": 0.5, "count": 0.25, "does": 0.25, "link": 0.5, "pair": 0.25, "co-occurrence": 0.1}


def clues_of(engine: Engine, index: Index, query: str) -> Floats:
    vector = engine.embed_text(query)
    clues, _ = clues_for(concepts_of(query, engine.language), index, index.cosines(vector))
    clues[-1] = index.text_vectors(np.arange(len(index.columns))) @ vector
    return clues


def fit(engine: Engine, index: Index, queries: list[tuple[int, str]]) -> Floats:
    """The weights that make each query's own row likeliest."""
    clues = np.array([clues_of(engine, index, query) for _, query in queries])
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
    engine, everything = Engine(), photos.coco(data)
    with scratch_library() as library:
        for photo in everything:
            library.keep(
                photo.path.name,
                None,
                [captioned(engine, photo.captions[0], photo.path.read_bytes())],
            )
        index = Index(library, INDEXER.model)
        index.refresh()
        asked = list(enumerate(everything))[414:]
        weights = fit(
            engine, index, [(row, query) for row, photo in asked for query in photo.captions[1:]]
        )
    write_weights("search-weights", dict(zip(CLUES, weights.round(2).tolist(), strict=True)))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
