"""Clues in how a passage is set, against the page's body text."""

from cutline.clues import Clues
from cutline.page.candidates import Candidate
from cutline.page.snapshot import Style

CLUES: Clues[Candidate] = Clues()
"""Those that markup alone can tell."""
DRAWN_CLUES: Clues[Candidate] = Clues()


@CLUES.add("in the body's type")
def body_type(c: Candidate) -> float:
    passage = c.passage
    return passage.main.type == c.layout.body_type and not (passage.marked or passage.credit)


@CLUES.add("in a type kept for text beside images")
def type_beside_images(c: Candidate) -> float:
    return c.layout.share_beside_images.get(c.passage.main.type, 0)


@CLUES.add("in italics")
def italic(c: Candidate) -> float:
    tree, piece = c.layout.tree, c.passage.main.main
    style = tree.style(piece)
    return style.italic if style else tree.nodes[tree.parents[piece]].tag in ("i", "em", "small")


@DRAWN_CLUES.add("smaller type")
def smaller(c: Candidate) -> float:
    own, body = _styles(c)
    return own.size < body.size * 0.97


@DRAWN_CLUES.add("larger type")
def larger(c: Candidate) -> float:
    own, body = _styles(c)
    return own.size > body.size * 1.1


@DRAWN_CLUES.add("in bold")
def bold(c: Candidate) -> float:
    return _styles(c)[0].bold


@DRAWN_CLUES.add("in another colour")
def other_colour(c: Candidate) -> float:
    own, body = _styles(c)
    return own.colour != body.colour


@DRAWN_CLUES.add("centred")
def centred_text(c: Candidate) -> float:
    own, body = _styles(c)
    return own.centred and not body.centred


@DRAWN_CLUES.add("in one frame with the image")
def shared_frame(c: Candidate) -> float:
    style = c.layout.tree.style(c.holder)
    return style is not None and style.framed and c.other_text < 120


_PLAIN = Style(False, False, 16, False, False, "", "", False)


def _styles(c: Candidate) -> tuple[Style, Style]:
    own = c.layout.tree.style(c.passage.main.main) or _PLAIN
    return own, c.layout.body_style or own
