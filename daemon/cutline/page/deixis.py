"""Which images a pointing phrase means, by graded suitability over bearing and distance."""

from bisect import bisect_left
from collections.abc import Container
from dataclasses import dataclass
from math import exp

from cutline.page import geometry, places
from cutline.page.blocks import Block
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.referring import Reference
from cutline.records import Box

Group = list[Image]

SHORTEST_PROSE = 12
# Words such as "top left" are not resolved within a larger gallery.
LARGEST_GROUP = 16
_NEIGHBOURS = 3
_SUITS_WELL = 0.5
# Suitability falls to a third over these distances, in pixels.
_RANGE = 1200
_RANGE_IF_ADJACENT = 150
_RANGE_SIDEWAYS = 200
# Without boxes, how far down the page a character of text leads.
_PIXELS_PER_CHARACTER = 0.4


@dataclass(frozen=True)
class Anchor:
    """Where a phrase stands."""

    block: Block
    progress: float
    """How far through its block, from 0 to 1."""

    @property
    def line(self) -> Box | None:
        """The line that the phrase is drawn on."""
        if self.block.box is None:
            return None
        left, top, width, height = self.block.box
        return left, top + int(height * self.progress), width, 1


class Deixis:
    def __init__(self, layout: Layout, images: list[Image], captions: Container[int]) -> None:
        """`captions` are the numbers of the blocks that are known to be captions."""
        self._layout, self._captions = layout, captions
        self._groups = groups = self._grouped(images)
        self._starts = [group[0].node for group in groups]
        boxes = (geometry.union(image.box for image in group) for group in groups)
        self._by_place = geometry.Tiles((box, number) for number, box in enumerate(boxes))

    def resolve(self, reference: Reference, anchor: Anchor) -> tuple[list[Image], float]:
        """The images meant, and how well they suit the phrase."""
        here = bisect_left(self._starts, anchor.block.main)
        numbers = set(range(max(here - _NEIGHBOURS, 0), min(here + _NEIGHBOURS, len(self._groups))))
        if anchor.line:
            numbers.update(self._by_place.near(anchor.line, _RANGE))
        readings = [self._read(reference, anchor, self._groups[n]) for n in sorted(numbers)]
        best = max(readings, key=lambda reading: reading[1], default=([], 0.0))
        other = None if best[1] >= _SUITS_WELL else reference.otherwise
        return self.resolve(other, anchor) if other else best

    def _grouped(self, images: list[Image]) -> list[Group]:
        """Images that stand together, with nothing but captions between them."""
        groups: list[Group] = []
        for image in images:
            if self._layout.tree.has_layout and image.box is None:
                continue
            has_room = groups and len(groups[-1]) < LARGEST_GROUP
            if has_room and self._stand_together(groups[-1][-1], image):
                groups[-1].append(image)
            else:
                groups.append([image])
        return groups

    def _stand_together(self, first: Image, second: Image) -> bool:
        blocks = self._layout.blocks
        between = range(blocks.first_after(first.node), blocks.first_after(second.node))
        if first.box and second.box and -geometry.overlaps(first.box, second.box)[1] > 200:
            return False
        return all(n in self._captions or blocks.all[n].length < SHORTEST_PROSE for n in between)

    def _read(
        self, reference: Reference, anchor: Anchor, group: Group
    ) -> tuple[list[Image], float]:
        """What the phrase would mean if it meant this group."""
        sideways = reference.bearing in ("left", "right")
        picked = places.pick(reference.places, places.arrange(group)) if len(group) > 1 else []
        if reference.places and picked:
            bearing = None if sideways else reference.bearing
            suits = max(self._suitability(bearing, reference, anchor, image) for image in group)
            return picked, suits if len(picked) == 1 or reference.plural else 0
        if reference.places and not sideways and (len(group) > 1 or not reference.bearing):
            return [], 0
        suited = [(self._suitability(reference.bearing, reference, anchor, i), i) for i in group]
        best, nearest = max(suited, key=lambda pair: pair[0])
        if reference.plural:
            return group, best
        # "The photo below" does not choose among several that stand side by side.
        ties = [image for suits, image in suited if suits > best * 0.98]
        return ([nearest], best) if len(ties) == 1 or nearest.box is None else (ties, best * 0.6)

    def _suitability(
        self, bearing: geometry.Bearing | None, reference: Reference, anchor: Anchor, image: Image
    ) -> float:
        line, block_box = anchor.line, anchor.block.box
        if image.box is None or line is None or block_box is None:
            return self._by_document_order(bearing, reference, anchor, image)
        frame = self._layout.tree.nodes[anchor.block.owner].box or block_box
        across, _ = geometry.overlaps(image.box, frame)
        gap = max(-geometry.overlaps(image.box, block_box if reference.adjacent else line)[1], 0)
        image_x, image_y = geometry.centre(image.box)
        if bearing in ("left", "right"):
            offset = (image_x - geometry.centre(frame)[0]) * (1 if bearing == "right" else -1)
            aside = min(max(offset / (0.15 * frame[2] + 1), 0), 1)
            return aside * exp(-gap / _RANGE_SIDEWAYS - max(-across, 0) / _RANGE)
        if bearing and (image_y > line[1]) != (bearing == "below"):
            return 0
        in_column = 1 if across > 0 else 0.25
        return in_column * exp(-gap / (_RANGE_IF_ADJACENT if reference.adjacent else _RANGE))

    def _by_document_order(
        self, bearing: geometry.Bearing | None, reference: Reference, anchor: Anchor, image: Image
    ) -> float:
        blocks, number = self._layout.blocks, anchor.block.number
        after = blocks.first_after(image.node)
        is_below = after > number
        if bearing in ("above", "below") and is_below != (bearing == "below"):
            return 0
        between = range(number + 1, after) if is_below else range(after, number)
        start, stop = sorted((image.node, anchor.block.main))
        passed = len(self._layout.subjects_in(start, stop)) - (not is_below)
        gap = blocks.length_of(between) * _PIXELS_PER_CHARACTER + 25 * len(between) + 300 * passed
        if bearing in ("left", "right"):
            # A floated image comes before the text that flows around it.
            return (0.6 if is_below else 0.75) * exp(-gap / _RANGE_SIDEWAYS)
        return 0.9 * exp(-gap / (_RANGE_IF_ADJACENT if reference.adjacent else _RANGE))
