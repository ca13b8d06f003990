"""Clues in where a passage is drawn. They are asked only where both it and the image have boxes."""

from math import exp

from cutline.clues import Clues
from cutline.page import geometry
from cutline.page.candidates import Candidate
from cutline.records import Box

CLUES: Clues[Candidate] = Clues()
clue = CLUES.add

_ALIGNED = 12


@clue("directly below")
def close_below(c: Candidate) -> float:
    return _closeness(c) if c.bearing == "below" else 0


@clue("directly above")
def close_above(c: Candidate) -> float:
    return _closeness(c) if c.bearing == "above" else 0


@clue("directly beside")
def close_beside(c: Candidate) -> float:
    return _closeness(c) if c.bearing in ("left", "right") else 0


@clue("on the image")
def on_image(c: Candidate) -> float:
    image, text = _boxes(c)
    across, down = geometry.overlaps(image, text)
    return c.bearing == "over" and across * down >= 0.9 * text[2] * text[3]


@clue("flows around the image")
def wraps_around(c: Candidate) -> float:
    return c.bearing == "over" and not on_image(c)


@clue("far away")
def far(c: Candidate) -> float:
    return min(max(c.gap - 60, 0) / 100, 2)


@clue("in another column")
def other_column(c: Candidate) -> float:
    image, _ = _boxes(c)
    frame = c.layout.tree.nodes[c.passage.main.owner].box or _boxes(c)[1]
    return c.bearing in ("above", "below") and geometry.overlaps(image, frame)[0] <= 0


@clue("centred on the image")
def centred_on_image(c: Candidate) -> float:
    image, text = _boxes(c)
    is_centred = abs(geometry.centre(image)[0] - geometry.centre(text)[0]) <= _ALIGNED
    return is_centred and abs(image[0] - text[0]) > _ALIGNED


@clue("no wider than the image")
def within_width(c: Candidate) -> float:
    image, text = _boxes(c)
    return geometry.overlaps(image, text)[0] >= text[2] - _ALIGNED


@clue("nearer to the image than to other text")
def nearer_than_next_text(c: Candidate) -> float:
    blocks = c.layout.blocks.all
    number = c.passage.blocks.stop if c.bearing == "below" else c.passage.blocks.start - 1
    neighbour = blocks[number].box if 0 <= number < len(blocks) else None
    if c.bearing not in ("above", "below") or neighbour is None:
        return 0
    _, other_gap = geometry.bearing(_boxes(c)[1], neighbour)
    return (other_gap - c.gap) / (other_gap + c.gap + 10)


@clue("nearer to another image")
def nearer_to_another(c: Candidate) -> float:
    _, text = _boxes(c)
    # The images of one gallery share the caption that is alone with them.
    near = c.layout.subjects_by_place.near(text, min(c.gap, 200)) if c.other_text else []
    return any(other.box and geometry.bearing(other.box, text)[1] < c.gap - 4 for other in near)


def _closeness(c: Candidate) -> float:
    return exp(-c.gap / 40)


def _boxes(c: Candidate) -> tuple[Box, Box]:
    assert c.anchor and c.passage.box
    return c.anchor, c.passage.box
