"""Logistic regression, and writing what it gives."""

import msgspec
import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize, special

from cutline import folders
from cutline.arrays import Floats


def logistic(
    clues: Floats, truth: ArrayLike, priors: ArrayLike = 0, pull: float = 0
) -> list[float]:
    """A weight is held to its prior as firmly as `pull` says, and keeps its sign."""
    truth, expected = np.asarray(truth, float), np.zeros(clues.shape[1]) + np.asarray(priors)

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, offsets = clues @ weights, weights - expected
        total = np.logaddexp(0, odds).sum() - truth @ odds + pull * offsets @ offsets / 2
        return float(total), clues.T @ (special.expit(odds) - truth) + pull * offsets

    signs = [(0 if prior > 0 else None, 0 if prior < 0 else None) for prior in expected]
    return rounded(optimize.minimize(loss, expected, jac=True, bounds=signs if pull else None).x)


def rounded(values: Floats) -> list[float]:
    return [round(float(value), 3) for value in values]


def write_weights(name: str, weights: object) -> None:
    folders.table(f"{name}.json").write_bytes(msgspec.json.encode(weights) + b"\n")
