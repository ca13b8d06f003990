"""Fitting clue weights: a logit in which options compete with one another and with "none"."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from cutline.clues import Strengths
from cutline.page.weights import ModeWeights

Vector = NDArray[np.float64]

# How firmly a weight is held to its prior, and its drawn and undrawn values to each other.
_PRIOR_PULL = 0.7
_MODE_PULL = 0.3


@dataclass
class Option:
    strengths: Strengths
    drawn: bool
    right: bool


@dataclass
class Choice:
    options: list[Option]
    """If none is right, "none" is."""
    weight: float


def fit(choices: list[Choice], priors: dict[str, float]) -> ModeWeights:
    options = [option for choice in choices for option in choice.options]
    values = np.array([[1, *(o.strengths.get(name, 0) for name in priors)] for o in options], float)
    drawn = np.array([[option.drawn] for option in options])
    features = sparse.csr_array(np.hstack([values * drawn, values * ~drawn]))
    expected = np.tile([0, *priors.values()], 2)
    is_clue = expected != 0

    owner = np.repeat(np.arange(len(choices)), [len(choice.options) for choice in choices])
    right = np.array([option.right for option in options])
    none_is_right = np.bincount(owner, right) == 0
    importance = np.array([choice.weight for choice in choices])

    def loss(weights: Vector) -> tuple[float, Vector]:
        odds = np.exp(np.clip(features @ weights, -50, 50))
        everything = np.bincount(owner, odds) + 1
        wanted = np.bincount(owner, odds * right) + none_is_right
        slope = importance[owner] * odds * (1 / everything[owner] - right / wanted[owner])
        from_prior = (weights - expected) * is_clue
        from_twin = (weights - np.roll(weights, len(weights) // 2)) * is_clue
        total = importance @ np.log(everything / wanted)
        total += _PRIOR_PULL * from_prior @ from_prior / 2 + _MODE_PULL * from_twin @ from_twin / 4
        return float(total), features.T @ slope + _PRIOR_PULL * from_prior + _MODE_PULL * from_twin

    signs = [(0 if prior > 0 else None, 0 if prior < 0 else None) for prior in expected]
    best = optimize.minimize(loss, expected, jac=True, method="L-BFGS-B", bounds=signs).x
    halves = np.split(np.round(best, 2), 2)
    return ModeWeights(*(dict(zip(["bias", *priors], h.tolist(), strict=True)) for h in halves))
