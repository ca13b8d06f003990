"""Choosing among a few answers about a whole image, by the prompts of `models/prompts.toml`."""

from functools import cache

import numpy as np
from scipy.special import softmax

from cutline import folders
from cutline.arrays import Floats, unit
from cutline.runtime.siglip import SigLIP


@cache
def prompts(question: str) -> tuple[list[str], Floats]:
    """The answer and the embedding of each prompt."""
    with np.load(folders.table("prompts.npz")) as table:
        own = table["questions"] == question
        return table["answers"][own].tolist(), unit(table["vectors"][own].astype(np.float32))


def chances(question: str, embedding: Floats) -> dict[str, float]:
    answers, vectors = prompts(question)
    found = dict.fromkeys(answers, 0.0)
    for answer, chance in zip(
        answers, softmax(SigLIP.LOGIT_SCALE * vectors @ embedding), strict=True
    ):
        found[answer] += float(chance)
    return found


def choose(question: str, embedding: Floats, least: float) -> str | None:
    """The likeliest answer, if it has at least this chance."""
    found = chances(question, embedding).items()
    answer, chance = max(found, key=lambda pair: pair[1])
    return answer if answer and chance >= least else None
