"""A page divided into its images and its blocks of text."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable
from contextlib import suppress
from functools import cached_property

import msgspec

from cutline.page.blocks import Block, Blocks
from cutline.page.geometry import Tiles
from cutline.page.images import Image, image_of
from cutline.page.roles import CERTAIN, Roles
from cutline.page.snapshot import Snapshot, Style
from cutline.page.tree import Tree
from cutline.page.twins import twins_in
from cutline.page.weights import ModeWeights

OPENING = 30
"""Two texts that agree in this many characters are taken for one."""
# Below these log odds of being content, only a wide image is worth finding a caption for.
_LEAST_ODDS = -3.0
_WIDE = 400
_DECLARED_CAPTION = re.compile(r'"caption"\s*:\s*("(?:[^"\\]|\\.)*")')


class Layout:
    def __init__(self, snapshot: Snapshot, role_weights: ModeWeights, asked: int | None) -> None:
        self.tree = tree = Tree(snapshot)
        self.language = snapshot.language.strip()[:2].lower()
        self.images = [image_of(tree, n, picture) for n, picture in enumerate(snapshot.pictures)]
        self.roles = Roles(tree, self.images, role_weights)
        self.content_odds = [self.roles.content_odds(image) for image in self.images]
        for lesser in twins_in(snapshot):
            self.content_odds[lesser] = -CERTAIN
        if asked is not None:
            self.content_odds[asked] = float("inf")
        self.subjects = [image for image in self.images if self._may_have_caption(image)]
        """The images that may have a caption."""
        self._subject_nodes = [image.node for image in self.subjects]
        self.blocks = Blocks(tree, set(self._subject_nodes))

    def _may_have_caption(self, image: Image) -> bool:
        odds = self.content_odds[image.number]
        return odds > _LEAST_ODDS or (odds > -CERTAIN and (image.width or 0) >= _WIDE)

    def subjects_in(self, start: int, stop: int) -> range:
        """The positions in `subjects` of those within a range of nodes."""
        nodes = self._subject_nodes
        return range(bisect_left(nodes, start), bisect_left(nodes, stop))

    def subjects_inside(self, node: int) -> range:
        return self.subjects_in(node, self.tree.ends[node])

    @cached_property
    def blocks_by_place(self) -> Tiles[Block]:
        return Tiles((block.box, block) for block in self.blocks.all)

    @cached_property
    def subjects_by_place(self) -> Tiles[Image]:
        return Tiles((image.box, image) for image in self.subjects)

    @cached_property
    def body_type(self) -> Hashable:
        """The type that most of the page's running text is set in."""
        prose: Counter[Hashable] = Counter()
        for block in self.blocks.all:
            if block.length > 80:
                prose[block.type] += block.length
        return max(prose, key=prose.__getitem__, default=None)

    @cached_property
    def body_style(self) -> Style | None:
        body = (block for block in self.blocks.all if block.type == self.body_type)
        sample = next(body, self.blocks.all[0] if self.blocks.all else None)
        return self.tree.style(sample.main) if sample else None

    @cached_property
    def share_beside_images(self) -> dict[Hashable, float]:
        """For each type, how much of the text in it comes right before or after an image."""
        blocks = self.blocks
        following = {blocks.first_after(node) for node in self._subject_nodes}
        beside: Counter[Hashable] = Counter()
        for number in following | {number - 1 for number in following}:
            if 0 <= number < len(blocks.all):
                beside[blocks.all[number].type] += blocks.all[number].length
        return {kind: n / max(blocks.length_by_type[kind], 1) for kind, n in beside.items()}

    @cached_property
    def declared_captions(self) -> set[str]:
        """The openings of the captions in the page's schema.org data."""
        found = set()
        for script in self.tree.snapshot.linked_data:
            for literal in _DECLARED_CAPTION.findall(script):
                with suppress(msgspec.DecodeError):
                    found.add(msgspec.json.decode(literal, type=str)[:OPENING])
        return found
