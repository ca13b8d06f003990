"""Clues, and the fitted weights that combine them."""

from collections.abc import Callable
from functools import cache
from typing import Generic, TypeVar

import msgspec

from cutline import folders

Subject = TypeVar("Subject")
Clue = Callable[[Subject], float]
Strengths = dict[str, float]
"""How strongly each clue that applies does so, by the clue's name."""


class Clues(Generic[Subject]):
    """A family of clues. Each is a small function that gives 0 where it does not apply."""

    def __init__(self) -> None:
        self._clues: list[tuple[str, Clue[Subject]]] = []
        self.wording: dict[str, str] = {}
        """Each clue in plain words; empty for one that is not worth telling."""

    def add(self, wording: str) -> Callable[[Clue[Subject]], Clue[Subject]]:
        def register(clue: Clue[Subject]) -> Clue[Subject]:
            self._clues.append((clue.__name__, clue))
            self.wording[clue.__name__] = wording
            return clue

        return register

    def measure(self, subject: Subject) -> Strengths:
        return {name: strength for name, clue in self._clues if (strength := clue(subject))}


class ModeWeights(msgspec.Struct):
    """Weights for what is drawn, and for what has no box."""

    drawn: dict[str, float]
    undrawn: dict[str, float]

    def of(self, *, drawn: bool) -> dict[str, float]:
        return self.drawn if drawn else self.undrawn

    def score(self, strengths: Strengths, *, drawn: bool) -> float:
        """The log odds that the clues give."""
        weights = self.of(drawn=drawn)
        total = weights.get("bias", 0.0)
        for name, strength in strengths.items():
            total += weights.get(name, 0.0) * strength
        return total


class PageModel(msgspec.Struct):
    role: ModeWeights
    first_look: ModeWeights
    """Weighs a candidate caption on its own."""
    second_look: ModeWeights
    """Weighs it again, knowing what the first look found on the rest of the page."""


@cache
def fitted_model() -> PageModel:
    table = folders.table("page-clues.json")
    return msgspec.json.decode(table.read_bytes(), type=PageModel)
