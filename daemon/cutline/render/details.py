"""A few more sentences, from evidence alone: what is where, the colours, and the whole text."""

from collections import defaultdict

from cutline.language.inflection import plural
from cutline.records import Description, Ring, Term
from cutline.render.locale import COLOURS, LOOKS, PLACES, UNREMARKABLE, listed, say
from cutline.render.quotes import told_text
from cutline.render.subject import name_of

_MOST_THINGS = 6
_WORTH_PLACING = 0.1
LONGEST_TEXT = 600
_FILLS = 0.75

Box = tuple[float, float, float, float]


def details_of(description: Description) -> str | None:
    looks = [term.label.removeprefix("mostly ") for term in description.facets.perceptual]
    is_on_paper = description.type not in ("photo", "illustration")
    colours = [x for x in looks if x in COLOURS and not (is_on_paper and x == "white")][:3]
    parts = {
        "layout": _layout(description),
        "colours" if len(colours) > 1 else "colour": listed(colours),
        "looks": listed([look for look in looks if look in LOOKS]),
    }
    told = [say(name, things=things) for name, things in parts.items() if things]
    return " ".join(told + told_text(description, LONGEST_TEXT)) or None


def position_of(box: Box) -> str:
    """Such as "at the upper left"."""
    left, top, width, height = box
    if min(width, height) > _FILLS:
        return say("fills")
    row, column = (1 + (x > 0.62) - (x < 0.38) for x in (top + height / 2, left + width / 2))
    return PLACES[row][column]


def _layout(description: Description) -> str:
    things: defaultdict[str, list[str]] = defaultdict(list)
    terms = [t for t in description.facets.object if t.weight >= _WORTH_PLACING or t.main]
    for term in [term for term in terms if term.label not in UNREMARKABLE][:_MOST_THINGS]:
        boxes = [description.objects[number].box for number in term.objects]
        rings = [ring for number in term.regions for ring in description.regions[number].outline]
        if boxes or rings:
            whole = _around([*map(_corners, boxes), *(rings if term.main or not boxes else ())])
            things[position_of(whole)].append(_name(term, len(boxes)))
    return "; ".join(f"{listed(names)} {where}" for where, names in things.items())


def _name(term: Term, boxes: int) -> str:
    if term.specific:
        return term.label
    is_uncounted = boxes > 2 and not term.count  # Two unsure boxes are often around one thing.
    return plural(term.label) if is_uncounted else name_of(term)


def _corners(box: Box) -> Ring:
    return [box[:2], (box[0] + box[2], box[1] + box[3])]


def _around(rings: list[Ring]) -> Box:
    across, down = zip(*(point for ring in rings for point in ring), strict=True)
    return min(across), min(down), max(across) - min(across), max(down) - min(down)
