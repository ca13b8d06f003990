"""Choosing each image's caption: the one place where clues are combined."""

from math import exp

from cutline.page import geometry
from cutline.page.candidates import Candidate, candidates_for
from cutline.page.clues import consensus, position, structure, typography, wording
from cutline.page.layout import Layout
from cutline.page.passages import Passages
from cutline.page.referring import references_in
from cutline.page.weighing import ModeWeights, PageModel
from cutline.records import Caption

_ALWAYS = (structure.CLUES, wording.CLUES, typography.CLUES)
_IF_DRAWN = (position.CLUES, typography.DRAWN_CLUES)
_WORDING = {
    name: words
    for clues in (*_ALWAYS, *_IF_DRAWN, consensus.CLUES)
    for name, words in clues.wording.items()
}
_MOST_REASONS = 4
_CLOSE_SECOND = 0.2

Ballot = list[Candidate]
"""The candidates of one image. They compete with one another, and with "no caption"."""


def find_captions(layout: Layout, passages: Passages, model: PageModel) -> list[Candidate]:
    """The winning candidate of each image that has a caption."""
    ballots = draw_up_ballots(layout, passages)
    weigh(ballots, model.first_look)
    add_consensus(ballots)
    weigh(ballots, model.second_look)
    return winners(ballots)


def draw_up_ballots(layout: Layout, passages: Passages) -> list[Ballot]:
    ballots = [candidates_for(layout, passages, image) for image in layout.subjects]
    for ballot in ballots:
        for candidate in ballot:
            for clues in _ALWAYS + _IF_DRAWN if candidate.bearing else _ALWAYS:
                candidate.strengths |= clues.measure(candidate)
    return [ballot for ballot in ballots if ballot]


def weigh(ballots: list[Ballot], weights: ModeWeights) -> None:
    for ballot in ballots:
        for candidate in ballot:
            candidate.score = weights.score(candidate.strengths, drawn=bool(candidate.bearing))
        total = 1 + sum(exp(candidate.score) for candidate in ballot)
        for candidate in ballot:
            candidate.probability = exp(candidate.score) / total


def add_consensus(ballots: list[Ballot]) -> None:
    candidates = [candidate for ballot in ballots for candidate in ballot]
    page = consensus.Consensus(candidates)
    for candidate in candidates:
        in_context = consensus.InContext(candidate, page, page.strongest[candidate.passage])
        candidate.own_strengths = candidate.strengths
        candidate.strengths = consensus.CLUES.measure(in_context)


def winners(ballots: list[Ballot]) -> list[Candidate]:
    found = []
    for ballot in ballots:
        leader, *others = sorted(ballot, key=lambda candidate: -candidate.score)
        if leader.probability >= 0.5 and not _points_away(leader):
            leader.rival = next((c for c in others if c.probability >= _CLOSE_SECOND), None)
            found.append(leader)
    return found


def _points_away(candidate: Candidate) -> bool:
    """A text that opens with "The photo above" is no caption of the image below it."""
    text = candidate.passage.text
    if "above" not in text[:40] and "below" not in text[:40]:
        return False
    image, passage, references = candidate.image, candidate.passage, references_in(text)
    side = "below" if passage.main.main > image.node else "above"
    if image.box and passage.box:
        side = geometry.bearing(image.box, passage.box)[0]
    return (
        bool(references) and references[0].start == 0 and all(r.bearing == side for r in references)
    )


def caption_of(winner: Candidate, passages: Passages, model: PageModel) -> Caption:
    drawn = bool(winner.bearing)
    weights = {**model.first_look.of(drawn=drawn), **model.second_look.of(drawn=drawn)}
    support = {
        name: strength * weights[name]
        for name, strength in (winner.own_strengths | winner.strengths).items()
        if strength >= 0.5 and _WORDING[name]
    }
    strongest = sorted(support, key=support.__getitem__, reverse=True)[:_MOST_REASONS]
    reasons = [_WORDING[name] for name in strongest if support[name] > 0]
    credit = winner.passage.credit or _credit_nearby(winner, passages)
    return Caption(winner.passage.text, credit or None, round(winner.probability, 3), reasons)


def _credit_nearby(winner: Candidate, passages: Passages) -> str:
    """A credit that is set apart, just before or after the caption and within its group."""
    group = winner.layout.blocks.inside(winner.holder)
    for number in (winner.passage.blocks.stop, winner.passage.blocks.start - 1):
        if number in group and len(group) < 8:
            neighbour = passages.around(number)
            if neighbour.credit and not neighbour.text:
                return neighbour.credit
    return ""
