"""Giving each image its part of a caption that several share."""

import re

from cutline.page import places
from cutline.page.images import Image

_WHERE = rf"(?:(?:far )?{places.PLACE}(?: row)?(?:,? |-)?){{1,3}}"
_MARK = re.compile(rf"\(({_WHERE}|[a-h])\)[:,]?|(?:^|(?<=[.;:,] ))({_WHERE})[:,] ", re.I)
_LISTING = re.compile(
    rf"\(?\b(?:(?P<clockwise>clockwise,? from (?:the )?(?P<start>{_WHERE}))"
    r"|(?:from )?left to right|from (?:the )?left)\)?[:,]? ",
    re.I,
)
_SEPARATORS = (re.compile(r"; (?:and )?"), re.compile(r",? and |, "), re.compile(r", (?:and )?"))
_JOINT = re.compile(r"^[\s,;.:]*(?:(?:and|versus|vs\.?|while|with) )?|(?:[\s,;]+and)?[\s,;]*$")


def parts_of(caption: str, images: list[Image]) -> dict[Image, str]:
    """Each image's part, or nothing unless the caption accounts for every image once."""
    rows = places.arrange(images)
    parts = _listed_parts(caption, rows) or _marked_parts(caption, rows)
    is_complete = len(parts) == len(images) and {image for image, _ in parts} == set(images)
    return dict(parts) if is_complete and all(text for _, text in parts) else {}


def _listed_parts(caption: str, rows: places.Rows) -> list[tuple[Image, str]]:
    """ "Clockwise from top left: an owl, a fox and a hare"."""
    found = _LISTING.search(caption)
    if found is None:
        return []
    order = places.in_order(rows)
    if found["clockwise"]:
        order = places.clockwise(rows)
        first = places.pick(found["start"], rows)
        if rows[0][0].box is None or len(first) != 1 or first[0] not in order:
            return []
        turn = order.index(first[0])
        order = order[turn:] + order[:turn]
    for separator in _SEPARATORS:
        items = separator.split(caption[found.end() :].rstrip("."))
        if len(items) == len(order):
            return list(zip(order, items, strict=True))
    return []


def _marked_parts(caption: str, rows: places.Rows) -> list[tuple[Image, str]]:
    """ "An owl (left) and a fox (right)", or "Left: an owl. Right: a fox"."""
    found = list(_MARK.finditer(caption))
    if len(found) < 2:
        return []
    edges = [0, *(edge for mark in found for edge in mark.span()), len(caption)]
    texts = [caption[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
    opening = texts[0].strip()
    marks_lead = not opening or opening[-1] in ".:" or (found[0][1] or "").lower() == "a"
    own = [_JOINT.sub("", text) for text in (texts[1:] if marks_lead else texts[:-1])]
    # What stands before or after all the parts is said of every image.
    before, after = (opening, "") if marks_lead else ("", texts[-1].rstrip())
    return [
        (image, f"{before} {text}{after if len(after) > 1 else ''}".strip() if text else "")
        for mark, text in zip(found, own, strict=True)
        for image in _named(mark[1] or mark[2], rows)
    ]


def _named(words: str, rows: places.Rows) -> list[Image]:
    return places.pick(words, rows) if len(words) > 1 else places.panel(words, rows)
