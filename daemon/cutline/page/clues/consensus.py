"""Clues from the rest of the page, once every candidate has had a first look."""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass

from cutline.clues import Clues
from cutline.page.candidates import Candidate
from cutline.page.passages import Passage


class Consensus:
    """What the first look makes of the whole page."""

    def __init__(self, candidates: list[Candidate]) -> None:
        self.strongest: dict[Passage, Candidate] = {}
        """The image with the best claim to each passage."""
        for candidate in candidates:
            held = self.strongest.setdefault(candidate.passage, candidate)
            if candidate.score > held.score:
                self.strongest[candidate.passage] = candidate
        self.belief_by_style: defaultdict[Hashable, float] = defaultdict(float)
        self.passages_by_style: Counter[Hashable] = Counter()
        self.belief_by_type: defaultdict[Hashable, float] = defaultdict(float)
        self.belief = 0.0
        for best in self.strongest.values():
            self.belief_by_style[style_of(best)] += best.probability
            self.passages_by_style[style_of(best)] += 1
            self.belief_by_type[best.passage.main.type] += best.probability
            self.belief += best.probability
        self.copies = Counter(passage.text for passage in self.strongest)


def style_of(candidate: Candidate) -> Hashable:
    """How a caption is set: its type, and its side of the image."""
    return candidate.passage.main.type, candidate.bearing or candidate.rank


@dataclass(slots=True)
class InContext:
    candidate: Candidate
    page: Consensus
    best: Candidate
    """The best claim to the same passage, which may be this one."""


CLUES: Clues[InContext] = Clues()
clue = CLUES.add


@clue("")
def first_look(x: InContext) -> float:
    return x.candidate.score


@clue("set like the page's other captions")
def page_style(x: InContext) -> float:
    style = style_of(x.candidate)
    belief, count = x.page.belief_by_style.get(style, 0), x.page.passages_by_style[style]
    if style == style_of(x.best):
        belief, count = belief - x.best.probability, count - 1
    return belief / (count + 0.5)


@clue("unlike the page's other captions")
def other_style(x: InContext) -> float:
    if x.candidate.passage.marked:
        return 0
    unlike = x.page.belief - x.page.belief_by_type[x.candidate.passage.main.type]
    return unlike / (x.page.belief + 1)


@clue("another image's caption")
def claimed_by_another(x: InContext) -> float:
    candidate, best = x.candidate, x.best
    if best.holder == candidate.holder and candidate.other_text == 0:
        return 0  # One caption for all the images that it is alone with.
    return best.probability * min((best.score - candidate.score) / 3, 1)


@clue("repeated on the page")
def repeated_text(x: InContext) -> float:
    return x.page.copies[x.candidate.passage.text] > 2
