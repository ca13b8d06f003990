"""Sense F1 on all words of Senseval-2, Senseval-3 and SemEval-2007, beside WordNet's first sense.

python -m tests.benchmarks.senses DATA_FOLDER

Each set is judged with weights fitted on the other two.
"""

import sys
from pathlib import Path

import numpy as np

from cutline.engine import Engine
from models.fit_senses import fit, read_sets


def report(name, outcomes):
    # Every word gets an answer, so precision, recall and F1 are one number.
    ours, first = np.mean(outcomes, axis=0)
    print(f"{name}: Cutline {ours:.3f}, first sense {first:.3f}")


if __name__ == "__main__":
    sets, everything = read_sets(Engine().language.lexicon, Path(sys.argv[1])), []
    for held_out, choices in sets.items():
        weights = fit([choice for name in sets if name != held_out for choice in sets[name]])
        found = [(right[(clues @ weights).argmax()], right[0]) for clues, right in choices]
        report(held_out, found)
        everything += found
    report("all", everything)
