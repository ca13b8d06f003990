"""Fits `tables/word-vectors.npz` by latent semantic analysis of WordNet's definitions.

python -m models.fit_word_vectors
"""

from collections import Counter

import numpy as np
from scipy import sparse

from cutline import folders
from cutline.arrays import unit
from cutline.engine import Engine
from cutline.language.lexicon import Lexicon
from cutline.language.senses import defining_words
from cutline.runtime.wordnet import WordNet

_DIMENSIONS = 400
_LEAST_SENSES = 4
_NEIGHBOUR_WEIGHT = 0.4
# So few steps lose no accuracy, and let the table compress to a third.
_STEPS_PER_DEVIATION = 1.3


def main() -> None:
    lexicon = Lexicon(wordnet := Engine().store.open(WordNet))
    keys = wordnet.db.execute("SELECT key FROM entries WHERE key GLOB 'synset *'")
    senses = [defining_words(lexicon, key.removeprefix("synset ")) for (key,) in keys]
    spread = Counter(word for own, _ in senses for word in own)
    words = sorted(word for word, count in spread.items() if count >= _LEAST_SENSES)
    columns = {word: column for column, word in enumerate(words)}
    rarity = np.log(len(senses) / np.array([spread[word] + 5 for word in words]))

    cells = np.array(
        [
            (row, columns[word], weight)
            for row, (own, neighbours) in enumerate(senses)
            for group, weight in ((own, 1), (neighbours, _NEIGHBOUR_WEIGHT))
            for word in group
            if word in columns
        ]
    )
    matrix = sparse.csr_array((cells[:, 2], cells[:, :2].T.astype(int))) * rarity
    matrix = (
        (matrix / (np.sqrt((matrix**2).sum(axis=1))[:, None] + 1e-6)).tocsr().astype(np.float32)
    )
    # Subspace iteration finds the leading singular directions.
    basis = np.random.default_rng(0).normal(size=(len(words), _DIMENSIONS)).astype(np.float32)
    for _ in range(3):
        basis = np.linalg.qr(matrix.T @ (matrix @ basis))[0]

    steps = np.rint(unit(basis) * np.sqrt(_DIMENSIONS) * _STEPS_PER_DEVIATION).astype(np.int8)
    scales = rarity / np.linalg.norm(steps, axis=1)
    table = folders.table("word-vectors.npz")
    np.savez_compressed(table, words=np.array(words), steps=steps, scales=scales.astype(np.float32))


if __name__ == "__main__":
    main()
