"""How well each image fits a query's words, by its features and by its pixels."""

from dataclasses import dataclass

import msgspec
import numpy as np

from cutline import folders
from cutline.arrays import Floats
from cutline.language.reader import Reader
from cutline.library.features import bindings, key_of, read_closely, stem, words_in
from cutline.library.index import Index, Postings

CLUES = (
    "pixels",
    "rare words",
    "words",
    "is",
    "count",
    "does",
    "link",
    "pair",
    "company",
    "modesty",
    "wording",
)

_SENSES_TRIED = 2
# What a picture without pixels is taken to have, if all the words fit.
_UNSEEN_COSINE, _USUAL_APPEAL = 0.09, 0.1
_FEEDBACK_ROWS, _COMPANIONS = 10, 8


@dataclass(frozen=True)
class Concept:
    """Something that the query asks for. Having any one of the features meets it."""

    clue: str
    said: str
    features: list[str]


def shipped_weights() -> Floats:
    """Fitted by `models/fit_search.py`."""
    table = msgspec.json.decode(folders.table("search-weights.json").read_bytes())
    return np.array([table[clue] for clue in CLUES], np.float32)


def concepts_of(text: str, reader: Reader) -> list[Concept]:
    (reading,) = read_closely([text], reader)
    kinds = {
        stem(word): [f"kind {sense}" for sense in noun.senses[:_SENSES_TRIED]]
        for noun in reading.nouns
        for word in words_in(noun.phrase.label)[-1:]
    }
    words = {stem(word): word for word in words_in(text)}
    found = [
        Concept("words", word, [f"word {root}", *kinds.get(root, [])])
        for root, word in words.items()
    ]
    bound: dict[tuple[str, str], list[str]] = {}
    for feature, said in bindings(reading, reader.lexicon, loosely=True).items():
        bound.setdefault((feature.partition(" ")[0], said), []).append(feature)
    return found + [Concept(clue, said, features) for (clue, said), features in bound.items()]


def clues_for(concepts: list[Concept], index: Index, cosines: Floats) -> tuple[Floats, Floats]:
    """One row a clue, and the share of the query's words that each image has.

    The last clue is left empty, since it is worth reading only for the best few.
    """
    count = len(index.columns)
    table = np.zeros((len(CLUES), count), np.float32)
    clues = dict(zip(CLUES, table, strict=True))
    covered, wanted = np.zeros(count, np.float32), 1e-6
    for concept in concepts:
        postings = [index.postings(key_of(feature)) for feature in concept.features]
        rows, weights = _strongest(postings, count)
        rarity = _rarity(len(rows), count)
        clues[concept.clue][rows] += weights * rarity
        if concept.clue == "words":
            literal, weights = postings[0]
            clues["rare words"][literal] += weights * _rarity(len(literal), count) ** 3
            covered[rows] += 1 + rarity
            wanted += 1 + rarity
        elif concept.clue in ("is", "link"):
            covered[rows] += 1  # It vouches for words that were met by their synonyms.
    coverage, appeal = np.minimum(covered / wanted, 1), index.columns["appeal"]
    clues["pixels"] += np.where(cosines == 0, _UNSEEN_COSINE * coverage, cosines)
    clues["company"] += _company(clues["words"], index)
    clues["modesty"] -= np.where(np.isnan(appeal), _USUAL_APPEAL, appeal)
    return table, coverage


def _strongest(postings: list[Postings], count: int) -> Postings:
    """The rows that are in any of the lists, each with its largest weight."""
    largest = np.zeros(count, np.float32)
    for rows, weights in postings:
        largest[rows] = np.maximum(largest[rows], weights)
    rows = np.flatnonzero(largest > 0)
    return rows, largest[rows]


def _rarity(frequency: int, count: int) -> float:
    """From near 0 for what every image has, to 1 for what a single one has."""
    return float(np.log((count + 1) / (max(frequency, 1) - 0.5)) / np.log(2 * count + 2))


def _company(matches: Floats, index: Index) -> Floats:
    """The features that occur together with the query's, in the images that match it best.

    It is the co-occurrence representation of Escalante et al., cut down to its largest terms.
    """
    company, count = np.zeros_like(matches), len(matches)
    candidates = np.flatnonzero(matches >= max(0.5 * matches.max(), 1e-6))
    best = candidates[np.argsort(-matches[candidates], kind="stable")[:_FEEDBACK_ROWS]]
    if len(best) < 3:
        return company
    keys, times = np.unique(
        np.concatenate([index.features_of(n)["key"] for n in best]), return_counts=True
    )
    keys, shared = keys[times > 2], times[times > 2] / len(best)
    lifts = shared * np.log(np.maximum(shared * count / index.frequencies(keys), 1))
    for position in np.argsort(-lifts, kind="stable")[:_COMPANIONS]:
        rows, weights = index.postings(keys[position])
        company[rows] += weights * lifts[position] / (np.log(count) * _COMPANIONS)
    return company
