"""Fits `tables/context.npz` on the label lists of COCO, ADE20K and Corel5k.

python -m models.fit_context DATA_FOLDER
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from cutline import folders
from cutline.vision.cooccurrence import softmax
from cutline.vision.vocabulary import Vocabulary

_TOPICS = 96
_ROUNDS = 40
_LEAST_COUNT = 15
# Each source weighs as many lists as this, so that COCO's 80 objects do not crowd out the rest.
_SOURCES = {"coco_train2017": 25_000, "ade20k": 20_000, "corel5k": 8_000}
_RAREST = 20

ALIASES: dict[str, str] = tomllib.loads((Path(__file__).parent / "aliases.toml").read_text("utf-8"))


class _Row(msgspec.Struct):
    labels: list[str]
    scene: str | None = None


def read_lists(data: Path, vocabulary: Vocabulary) -> list[tuple[set[str], float]]:
    """Each list with its weight. A label brings the more general ones with it."""
    general = {
        label.name.lower(): {vocabulary.labels[n].name.lower() for n in lineage}
        for label, lineage in zip(vocabulary.labels, vocabulary.lineage, strict=True)
        if label.said
    }
    lists = []
    for source, weight in _SOURCES.items():
        content = (data / "text" / "cooccurrence" / f"{source}.jsonl").read_bytes()
        rows = msgspec.json.Decoder(_Row).decode_lines(content)
        for row in rows:
            names = (name.replace("_", " ").lower() for name in [*row.labels, row.scene or ""])
            words = {ALIASES.get(name, name) for name in names} - {"", "misc"}
            lists.append(
                (words | {g for w in words for g in general.get(w, ())}, weight / len(rows))
            )
    return lists


def fit_topics(matrix: sparse.csr_array, weights: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """A mixture in which each list has one topic: the topics' shares and the words' lifts."""
    overall = weights @ matrix / weights.sum()
    membership = np.random.default_rng(0).dirichlet(np.full(_TOPICS, 0.05), matrix.shape[0])
    for _ in range(_ROUNDS):
        weighted = membership * weights[:, None]
        sizes = weighted.sum(axis=0) + 1
        # Every topic gets some lists' worth of the overall frequencies, so nothing is impossible.
        chances = (
            0.95 * (matrix.T @ weighted + 10 * overall[:, None]) / (sizes + 10)
            + 0.05 * overall[:, None]
        )
        log_odds = np.log(chances / (1 - chances))
        membership = softmax(
            matrix @ log_odds + np.log(1 - chances).sum(axis=0) + np.log(sizes)
        ).astype(float)
    return [sizes / sizes.sum(), np.log(chances / overall[:, None])]


def main(data: Path) -> None:
    vocabulary = Vocabulary.shipped()
    lists = read_lists(data, vocabulary)
    counts = Counter(word for words, _ in lists for word in words)
    names = {label.name.lower() for label in vocabulary.labels}
    words = sorted(
        (w for w, n in counts.items() if n >= _LEAST_COUNT), key=lambda w: (w not in names, w)
    )
    columns = {word: position for position, word in enumerate(words)}
    cells = [
        (row, columns[w]) for row, (found, _) in enumerate(lists) for w in found if w in columns
    ]
    matrix = sparse.csr_array((np.ones(len(cells)), np.array(cells).T), (len(lists), len(words)))
    weights = np.array([weight for _, weight in lists])

    shares, lifts = fit_topics(matrix, weights)
    frequencies = weights @ matrix
    labelled = matrix[:, : sum(word in names for word in words)]
    together = (labelled.T @ (labelled * weights[:, None])).toarray()
    expected = np.outer(together.diagonal(), together.diagonal()) / weights.sum()
    affinities = np.log((together + 5) / (expected + 5)).clip(-2, 2)
    # A label always goes with itself and its kinds, which says nothing of a neighbouring region.
    affinities[together >= 0.999 * np.minimum.outer(together.diagonal(), together.diagonal())] = 0
    np.savez_compressed(
        folders.table("context.npz"),
        words=np.array(["", *words]),
        commonness=np.log(np.r_[0, frequencies] + _RAREST).astype(np.float16),
        topic_shares=shares.astype(np.float32),
        topic_lifts=np.pad(lifts, ((1, 0), (0, 0))).round(1).astype(np.float16),
        affinities=np.pad(np.rint(16 * affinities), (1, 0)).astype(np.int8),
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
