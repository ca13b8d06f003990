"""Picking images out of a group by words such as "top left", "second" or "bottom row, middle"."""

import re

from cutline.page import geometry
from cutline.page.images import Image
from cutline.page.words import WORDS, either

Rows = list[list[Image]]

_ORDINALS: list[str] = WORDS["deixis"]["ordinals"]
_PLACES = {name: re.compile(either(x), re.I) for name, x in WORDS["deixis"]["places"].items()}
PLACE = either([*(pattern.pattern for pattern in _PLACES.values()), *_ORDINALS])
_PLACE_WORD = re.compile(
    rf"\b({PLACE})\b( row)?( from (?:the )?right)?(?: from (?:the )?left)?", re.I
)


def arrange(images: list[Image]) -> Rows:
    """The images as they are laid out; without boxes, as one row."""
    boxes = [image.box for image in images if image.box]
    if len(boxes) < len(images):
        return [images]
    return [[images[position] for position in row] for row in geometry.rows(boxes)]


def pick(words: str, rows: Rows) -> list[Image]:
    """The images that the place words name, or none if the group has no such place."""
    found = [(_canonical(m[1]), bool(m[2]), bool(m[3])) for m in _PLACE_WORD.finditer(words)]
    is_guess = rows[0][0].box is None
    # Rows narrow the choice first, wherever they stand in the phrase.
    found.sort(key=lambda word: not (word[1] or word[0] in ("top", "bottom")))
    for place, is_row, from_right in found:
        if is_row or (place in ("top", "bottom") and not is_guess):
            rows = _nth(rows, place) if len(rows) > 1 else []
        elif place in ("left", "right") or (place == "middle" and len(rows[0]) > 1):
            rows = [chosen for row in rows if len(row) > 1 and (chosen := _nth(row, place))]
        else:
            order = in_order(rows)
            rows = [[image] for image in _nth(order[::-1] if from_right else order, place)]
        if not rows:
            return []
    return in_order(rows)


def in_order(rows: Rows) -> list[Image]:
    return [image for row in rows for image in row]


def panel(letter: str, rows: Rows) -> list[Image]:
    """The image that a letter names, as the "b" of "Figure 2b" does, if there is one."""
    position = ord(letter.lower()) - ord("a")
    return in_order(rows)[position : position + 1]


def clockwise(rows: Rows) -> list[Image]:
    """The images around the edge of the group, from its top left."""
    if len(rows) == 1:
        return rows[0]
    top, *between, bottom = rows
    left_edge = [row[0] for row in reversed(between) if len(row) > 1]
    return [*top, *(row[-1] for row in between), *reversed(bottom), *left_edge]


def _canonical(word: str) -> str:
    return next((name for name, p in _PLACES.items() if p.fullmatch(word)), word.lower())


def _nth[Item](items: list[Item], place: str) -> list[Item]:
    if place in ("top", "left"):
        return items[:1]
    if place in ("bottom", "right", "last"):
        return items[-1:]
    if place == "middle":
        return [items[len(items) // 2]] if len(items) % 2 and len(items) > 1 else []
    position = _ORDINALS.index(place) if place in _ORDINALS else len(items)
    return items[position : position + 1]
