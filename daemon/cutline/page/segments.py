"""An image's segment: the part of the page that it belongs to, which bounds its context."""

import re
from collections.abc import Iterator
from itertools import takewhile

from cutline.page import geometry, marks
from cutline.page.blocks import Block
from cutline.page.candidates import belongs_to_another
from cutline.page.images import Image
from cutline.page.layout import Layout

_ENOUGH_TEXT = 200
_BLOCKS_EACH_WAY = 3
_WIDEST_GAP = 120
_SECTIONS = frozenset(["article", "aside", "section", "li", "tr", "html"])
_NOT_CONTEXT = marks.CONTROL | marks.META | marks.CODE | marks.CREDIT | marks.CAPTION


class Segments:
    def __init__(self, layout: Layout, captioned: set[int]) -> None:
        """`captioned` are the numbers of the blocks that are some image's caption."""
        self._layout = layout
        self._captioned = captioned

    def context(self, image: Image) -> list[Block]:
        """The text of the image's segment, nearest first, without captions."""
        blocks = self._layout.blocks
        root = self._root(image)
        inside, here = blocks.inside(root), blocks.first_after(image.node)
        before = self._reach(image, root, range(here - 1, inside.start - 1, -1))
        # A heading opens the segment that follows it, unless the image has a card to itself.
        following = self._reach(image, root, range(here, inside.stop))
        after = takewhile(lambda block: len(inside) < 6 or not self._is_heading(block), following)
        return sorted([*after, *before], key=lambda block: abs(block.number - here + 0.4))

    def stressed(self, blocks: list[Block]) -> set[str]:
        """The words that stand out in these blocks: in headings, in bold or in italics."""
        tree, words = self._layout.tree, set()
        for block in blocks:
            for piece in block.pieces:
                style = tree.style(piece)
                is_marked = tree.nodes[tree.parents[piece]].tag in ("b", "strong", "em", "i")
                stands_out = (style.bold or style.italic) if style else is_marked
                if (stands_out and piece != block.main) or self._is_heading(block):
                    words.update(re.findall(r"\w+", tree.nodes[piece].text.lower()))
        return words

    def _root(self, image: Image) -> int:
        """The lowest element around the image that is a unit of its own, or has enough to say."""
        tree, blocks = self._layout.tree, self._layout.blocks
        for ancestor in tree.ancestors(image.node):
            inside = blocks.inside(ancestor)
            if self._is_card(ancestor) and inside:
                return ancestor
            own = sum(blocks.all[n].length for n in inside[:50] if n not in self._captioned)
            style = tree.style(ancestor)
            is_unit = tree.nodes[ancestor].tag in _SECTIONS or (style is not None and style.framed)
            if own >= _ENOUGH_TEXT or len(inside) > 50 or (own and is_unit):
                return ancestor
        return 0

    def _is_card(self, node: int) -> bool:
        """Whether an element is one of a run of like siblings that each hold an image."""
        tree = self._layout.tree
        parent = tree.parents[node]
        previous = node - 1
        while previous > parent and tree.parents[previous] != parent:
            previous = tree.parents[previous]
        return any(
            parent < sibling < len(tree.nodes)
            and tree.parents[sibling] == parent
            and tree.nodes[sibling].tag == tree.nodes[node].tag != "p"
            and bool(self._layout.subjects_inside(sibling) and self._layout.blocks.inside(sibling))
            for sibling in (previous, tree.ends[node])
        )

    def _reach(self, image: Image, root: int, numbers: range) -> Iterator[Block]:
        """Blocks on one side, up to a rule, a gap, a heading or another image."""
        layout, tree = self._layout, self._layout.tree
        reached, count = image.box, 0
        for number in numbers[: 4 * _BLOCKS_EACH_WAY]:
            block = layout.blocks.all[number]
            is_ruled_off = layout.blocks.is_ruled_off(image.node, block.main)
            if is_ruled_off or belongs_to_another(layout, image, block):
                return
            if reached and (not block.box or geometry.bearing(reached, block.box)[1] > _WIDEST_GAP):
                return
            reached = geometry.union([reached, block.box]) if reached else None
            own_marks = tree.marks_below(root, tree.parents[block.main])
            if own_marks & marks.BOILERPLATE or count == _BLOCKS_EACH_WAY:
                return
            if number not in self._captioned and not own_marks & _NOT_CONTEXT:
                count += 1
                yield block
                if numbers.step < 0 and self._is_heading(block):
                    return

    def _is_heading(self, block: Block) -> bool:
        tree, body = self._layout.tree, self._layout.body_style
        style = tree.style(block.main)
        is_large = style is not None and body is not None and style.size > 1.2 * body.size
        return is_large or bool(tree.marks(block.owner) & marks.HEADING)
