"""Choosing each image's caption: the one place where clues are combined."""

from math import exp

from cutline.page import geometry
from cutline.page.candidates import Candidate, belongs_to_another, candidates_for
from cutline.page.clues import consensus, phrasing, position, structure, typography
from cutline.page.credits import split_credit
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.passages import Passages
from cutline.page.weights import ModeWeights, PageModel
from cutline.records import Caption

_ALWAYS = (structure.CLUES, phrasing.CLUES, typography.CLUES)
_IF_DRAWN = (position.CLUES, typography.DRAWN_CLUES)
_FAMILIES = (*_ALWAYS, *_IF_DRAWN, consensus.CLUES)
_REASONS = {name: words for clues in _FAMILIES for name, words in clues.reasons.items()}
_MOST_REASONS = 4
_CLOSE_SECOND = 0.2
_SMALL_GROUP, _WIDEST_GAP, _LONGEST_TITLE = 8, 60, 400

CandidateSet = list[Candidate]
"""The candidates of one image. They compete with one another, and with "no caption"."""


def find_captions(layout: Layout, passages: Passages, model: PageModel) -> list[Candidate]:
    """The winning candidate of each image that has a caption."""
    sets = candidate_sets(layout, passages)
    weigh(sets, model.first_look)
    add_consensus(sets)
    weigh(sets, model.second_look)
    return winners(sets)


def candidate_sets(layout: Layout, passages: Passages) -> list[CandidateSet]:
    sets = [candidates_for(layout, passages, image) for image in layout.subjects]
    for rivals in sets:
        for candidate in rivals:
            for clues in _ALWAYS + _IF_DRAWN if candidate.bearing else _ALWAYS:
                candidate.strengths |= clues.measure(candidate)
    return [rivals for rivals in sets if rivals]


def weigh(sets: list[CandidateSet], weights: ModeWeights) -> None:
    for rivals in sets:
        for candidate in rivals:
            candidate.score = weights.score(candidate.strengths, drawn=bool(candidate.bearing))
        total = 1 + sum(exp(candidate.score) for candidate in rivals)
        for candidate in rivals:
            candidate.probability = exp(candidate.score) / total


def add_consensus(sets: list[CandidateSet]) -> None:
    candidates = [candidate for rivals in sets for candidate in rivals]
    page = consensus.Consensus(candidates)
    for candidate in candidates:
        in_context = consensus.InContext(candidate, page, page.strongest[candidate.passage])
        candidate.own_strengths = candidate.strengths
        candidate.strengths = consensus.CLUES.measure(in_context)


def winners(sets: list[CandidateSet]) -> list[Candidate]:
    found = []
    for rivals in sets:
        leader, *others = sorted(rivals, key=lambda candidate: -candidate.score)
        if leader.probability >= 0.5:
            leader.rival = next((c for c in others if c.probability >= _CLOSE_SECOND), None)
            found.append(leader)
    return found


def caption_of(winner: Candidate, passages: Passages, model: PageModel) -> Caption:
    drawn = bool(winner.bearing)
    weights = {**model.first_look.of(drawn=drawn), **model.second_look.of(drawn=drawn)}
    strengths = (winner.own_strengths | winner.strengths).items()
    support = {name: x * weights[name] for name, x in strengths if x >= 0.5 and _REASONS[name]}
    strongest = sorted(support, key=support.__getitem__, reverse=True)[:_MOST_REASONS]
    reasons = [_REASONS[name] for name in strongest if support[name] > 0]
    credit = (
        winner.passage.credit
        or _credit_nearby(winner, passages)
        or lone_credit(winner.layout, passages, winner.image)
    )
    return Caption(winner.passage.text, credit or None, round(winner.probability, 3), reasons)


def _credit_nearby(winner: Candidate, passages: Passages) -> str:
    """A credit that is set apart, just before or after the caption and within its group."""
    group = winner.layout.blocks.inside(winner.holder)
    for number in (winner.passage.blocks.stop, winner.passage.blocks.start - 1):
        if number in group and len(group) < _SMALL_GROUP:
            neighbour = passages.around(number)
            if neighbour.credit and not neighbour.text:
                return neighbour.credit
    return ""


def lone_credit(layout: Layout, passages: Passages, image: Image) -> str:
    """One that stands apart from any caption, or failing that in the image's tooltip."""
    title = layout.tree.nodes[image.node].attributes.get("title", "")
    return _credit_line(layout, passages, image) or split_credit(title[-_LONGEST_TITLE:])[1]


def _credit_line(layout: Layout, passages: Passages, image: Image) -> str:
    """After the image, or alone with it."""
    tree, blocks, after = layout.tree, layout.blocks, layout.blocks.first_after(image.node)
    for number in (after, after - 1):
        if not 0 <= number < len(blocks.all) or belongs_to_another(
            layout, image, blocks.all[number]
        ):
            continue
        passage = passages.around(number)
        if passage.text or not passage.credit:
            continue
        group = blocks.inside(tree.common_ancestor(image.node, passage.root))
        start, stop = sorted((image.node, passage.main.main))
        is_next = number == after and not layout.subjects_in(start + 1, stop)
        is_near = (
            not (image.box and passage.box)
            or geometry.bearing(image.box, passage.box)[1] <= _WIDEST_GAP
        )
        if is_near and (is_next or len(group) == len(passage.blocks)):
            return passage.credit
    return ""
