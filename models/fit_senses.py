"""Fits `tables/sense-weights.json` on Senseval-2, Senseval-3 and SemEval-2007.

python -m models.fit_senses DATA_FOLDER
"""

import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import optimize, special

from cutline.arrays import Floats, Mask
from cutline.engine import Engine
from cutline.language.lexicon import Lexicon
from cutline.language.senses import SenseChooser, content_words
from models.logistic import rounded, write_weights

_PARTS = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}

Choice = tuple[Floats, Mask]
"""The clues of each of a word's senses, and which are right."""


def read_sets(lexicon: Lexicon, data: Path) -> dict[str, list[Choice]]:
    files = sorted((data / "text" / "wsd").glob("*.jsonl"))
    return {path.stem: list(_choices(lexicon, path)) for path in files}


def _choices(lexicon: Lexicon, path: Path) -> Iterator[Choice]:
    chooser, documents = SenseChooser(lexicon), defaultdict(list)
    for sentence in map(json.loads, path.read_text("utf-8").splitlines()):
        documents[sentence["id"].partition(".")[0]].append(sentence)
    for sentences in documents.values():
        texts = [" ".join(sentence["lemmas"]) for sentence in sentences]
        page = chooser.vector(content_words(" ".join(texts)))
        for sentence, text in zip(sentences, texts, strict=True):
            for target in sentence["targets"]:
                base, part = target["lemma"].lower(), _PARTS[target["pos"]]
                clues = chooser.clues(base, part, set(content_words(text)), page)
                right = [key in target["keys"] for *_, key in lexicon.senses(base, part)]
                yield clues, np.array(right[: len(clues)])


def fit(choices: list[Choice]) -> list[float]:
    """The weights that make a right sense likeliest."""
    ambiguous = [(clues, right) for clues, right in choices if right.any() and not right.all()]

    def loss(weights: Floats) -> tuple[float, Floats]:
        total, slope = 0.0, np.zeros_like(weights)
        for clues, right in ambiguous:
            chances = special.softmax(clues @ weights)
            total -= np.log(chances @ right)
            slope += (chances - chances * right / (chances @ right)) @ clues
        return total, slope

    return rounded(optimize.minimize(loss, np.zeros(ambiguous[0][0].shape[1]), jac=True).x)


if __name__ == "__main__":
    sets = read_sets(Engine().language.lexicon, Path(sys.argv[1]))
    write_weights("sense-weights", fit([choice for one in sets.values() for choice in one]))
