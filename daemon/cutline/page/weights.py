"""The fitted weights of the page stage's clues."""

from functools import cache

import msgspec

from cutline import folders
from cutline.clues import Strengths, log_odds


class ModeWeights(msgspec.Struct):
    """Weights for what is drawn, and for what has no box."""

    drawn: dict[str, float]
    undrawn: dict[str, float]

    def of(self, *, drawn: bool) -> dict[str, float]:
        return self.drawn if drawn else self.undrawn

    def score(self, strengths: Strengths, *, drawn: bool) -> float:
        return log_odds(strengths, self.of(drawn=drawn))


class PageModel(msgspec.Struct):
    role: ModeWeights
    first_look: ModeWeights
    """Weighs a candidate caption on its own."""
    second_look: ModeWeights
    """Weighs it again, knowing what the first look found on the rest of the page."""


@cache
def fitted_model() -> PageModel:
    return folders.weights("page-clues", PageModel)
