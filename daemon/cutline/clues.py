"""Named clues, and the fitted weights that combine them."""

from collections.abc import Callable

type Clue[Subject] = Callable[[Subject], float]
Strengths = dict[str, float]
"""How strongly each clue that applies does so, by the clue's name."""


class Clues[Subject]:
    """A family of clues. Each is a small function that gives 0 where it does not apply."""

    def __init__(self) -> None:
        self._clues: list[tuple[str, Clue[Subject]]] = []
        self.reasons: dict[str, str] = {}
        """Each clue in plain words; empty for one that users are not shown."""

    def add(self, reason: str = "") -> Callable[[Clue[Subject]], Clue[Subject]]:
        def register(clue: Clue[Subject]) -> Clue[Subject]:
            self._clues.append((clue.__name__, clue))
            self.reasons[clue.__name__] = reason
            return clue

        return register

    def measure(self, subject: Subject) -> Strengths:
        return {name: strength for name, clue in self._clues if (strength := clue(subject))}


def log_odds(strengths: Strengths, weights: dict[str, float]) -> float:
    total = weights.get("bias", 0.0)
    for name, strength in strengths.items():
        total += weights.get(name, 0.0) * strength
    return total
