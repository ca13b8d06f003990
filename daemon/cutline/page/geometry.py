"""Boxes and how they lie to one another."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import product
from typing import Literal

from cutline.records import Box

Bearing = Literal["above", "below", "left", "right", "over"]

# Line boxes are taller than their letters, so neighbours may overlap by a few pixels.
_SLACK = 6


def union(boxes: Iterable[Box | None]) -> Box | None:
    drawn = [box for box in boxes if box]
    if len(drawn) < 2:
        return drawn[0] if drawn else None
    left, top = min(box[0] for box in drawn), min(box[1] for box in drawn)
    right, bottom = max(box[0] + box[2] for box in drawn), max(box[1] + box[3] for box in drawn)
    return left, top, right - left, bottom - top


def centre(box: Box) -> tuple[float, float]:
    return box[0] + box[2] / 2, box[1] + box[3] / 2


def overlaps(first: Box, second: Box) -> tuple[int, int]:
    """How far two boxes overlap across and down. A gap is negative."""
    across = min(first[0] + first[2], second[0] + second[2]) - max(first[0], second[0])
    down = min(first[1] + first[3], second[1] + second[3]) - max(first[1], second[1])
    return across, down


def bearing(origin: Box, other: Box) -> tuple[Bearing, int]:
    """Where `other` lies as seen from `origin`, and the gap between the two."""
    across, down = overlaps(origin, other)
    if across > _SLACK and down > _SLACK:
        return "over", 0
    gap = max(-across, 0) + max(-down, 0)
    if down <= _SLACK:
        return ("below" if centre(other)[1] > centre(origin)[1] else "above"), gap
    return ("right" if centre(other)[0] > centre(origin)[0] else "left"), gap


def rows(boxes: list[Box]) -> list[list[int]]:
    """The positions of the boxes as they are read: row by row, from the left."""
    found: list[list[int]] = []
    for position in sorted(range(len(boxes)), key=lambda p: boxes[p][1]):
        box = boxes[position]
        leader = boxes[found[-1][0]] if found else None
        if leader and overlaps(leader, box)[1] > min(leader[3], box[3]) / 2:
            found[-1].append(position)
        else:
            found.append([position])
    return [sorted(row, key=lambda p: boxes[p][0]) for row in found]


class Tiles[Item]:
    """Items filed by their place on the page, so that finding neighbours does not read them all."""

    _WIDTH, _HEIGHT = 2048, 256
    _MOST_IN_A_LINE = 32

    def __init__(self, items: Iterable[tuple[Box | None, Item]]) -> None:
        self._tiles: defaultdict[tuple[int, int], list[Item]] = defaultdict(list)
        for box, item in items:
            for tile in self._crossed(box, 0) if box else ():
                self._tiles[tile].append(item)

    def near(self, box: Box, reach: int) -> list[Item]:
        found = (item for tile in self._crossed(box, reach) for item in self._tiles.get(tile, ()))
        return list(dict.fromkeys(found))

    def _crossed(self, box: Box, reach: int) -> Iterable[tuple[int, int]]:
        left, top, width, height = box
        across = self._line(left - reach, left + width + reach, self._WIDTH)
        return product(across, self._line(top - reach, top + height + reach, self._HEIGHT))

    def _line(self, start: int, end: int, size: int) -> list[int]:
        tiles, half = range(start // size, end // size + 1), self._MOST_IN_A_LINE // 2
        # A very long box has its neighbours at its ends.
        return [*tiles[:half], *tiles[half:][-half:]]
