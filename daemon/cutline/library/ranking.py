"""How well each image fits a query's words, by its features and by its pixels."""

from dataclasses import dataclass

import numpy as np

from cutline import folders
from cutline.arrays import Floats
from cutline.language.english import English
from cutline.library.features import bindings, key_of, parse_all, stem, words_in
from cutline.library.index import Index, Postings

_BINDINGS = ("is", "count", "does", "link", "pair")
CLUES = ("pixels", "rare words", "words", *_BINDINGS, "co-occurrence", "low hubness", "caption")

_SENSES_TRIED = 2
# What a picture without pixels is taken to have, if all the words fit.
_UNSEEN_COSINE, _USUAL_HUBNESS = 0.125, 0.135
_FEEDBACK_ROWS, _EXPANSION_TERMS = 10, 8


@dataclass(frozen=True)
class Concept:
    """Something that the query asks for. Having any one of the features meets it."""

    clue: str
    said: str
    features: list[str]


def shipped_weights() -> Floats:
    """Fitted by `models/fit_search.py`."""
    table = folders.weights("search-weights", dict[str, float])
    return np.array([table[clue] for clue in CLUES], np.float32)


def concepts_of(text: str, language: English) -> list[Concept]:
    (parse,) = parse_all([text], language)
    kinds = {
        stem(word): [f"kind {sense.name}" for sense in noun.senses[:_SENSES_TRIED]]
        for noun in parse.nouns
        for word in words_in(noun.label)[-1:]
    }
    words = {stem(word): word for word in words_in(text)}
    found = [Concept("words", words[x], [f"word {x}", *kinds.get(x, [])]) for x in words]
    bound: dict[tuple[str, str], list[str]] = {}
    for feature, said in bindings(parse, language.lexicon, loosely=True).items():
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
            covered[rows] += 1  # Its words count as met, even if by synonyms.
    coverage, hubness = np.minimum(covered / wanted, 1), index.columns["hubness"]
    clues["pixels"] += np.where(cosines == 0, _UNSEEN_COSINE * coverage, cosines)
    clues["co-occurrence"] += _cooccurrence(clues["words"], index)
    clues["low hubness"] -= np.where(np.isnan(hubness), _USUAL_HUBNESS, hubness)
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


def _cooccurrence(matches: Floats, index: Index) -> Floats:
    """The features that occur together with the query's, in the images that match it best.

    It is the co-occurrence representation of Escalante et al., cut down to its largest terms.
    """
    scores, count = np.zeros_like(matches), len(matches)
    candidates = np.flatnonzero(matches >= max(0.5 * matches.max(), 1e-6))
    best = candidates[np.argsort(-matches[candidates], kind="stable")[:_FEEDBACK_ROWS]]
    if len(best) < 3:
        return scores
    all_keys = np.concatenate([index.features_of(row)["key"] for row in best])
    keys, times = np.unique(all_keys, return_counts=True)
    keys, shared = keys[times > 2], times[times > 2] / len(best)
    lifts = shared * np.log(np.maximum(shared * count / index.frequencies(keys), 1))
    for position in np.argsort(-lifts, kind="stable")[:_EXPANSION_TERMS]:
        rows, weights = index.postings(keys[position])
        scores[rows] += weights * lifts[position] / (np.log(count) * _EXPANSION_TERMS)
    return scores
