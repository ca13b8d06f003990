"""Passages: the stretches of text that could each be one whole caption."""

import re
from dataclasses import dataclass

from cutline.page import marks
from cutline.page.blocks import Block
from cutline.page.credits import bare_credit, is_control, split_credit, without_controls
from cutline.page.geometry import union
from cutline.page.layout import Layout
from cutline.page.words import any_of
from cutline.records import Box

FIGURE_NUMBER = re.compile(
    rf"{any_of('captions', 'figure')}\.?\s?((?:[A-Z]\.?)?\d+(?:[.\-–]\d+)*)"
    r"(?:\s?\(?([a-h])\)?(?=[.:)]))?",
    re.I,
)
_LONGEST_CAPTION = 2500
_MOST_JOINED = 4


@dataclass(slots=True, eq=False)
class Passage:
    blocks: range
    main: Block
    """The block with most of its words."""
    root: int
    """The lowest element that holds it all."""
    marked: bool
    """Whether the markup calls it a caption."""
    text: str
    """Without credit and controls, and so empty where there is nothing else."""
    credit: str
    box: Box | None


class Passages:
    """Finds the passage around a block, once."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._tree = layout.tree
        self._blocks = layout.blocks
        self._by_block: dict[int, Passage] = {}

    def around(self, number: int) -> Passage:
        if number not in self._by_block:
            passage = self._build(self._blocks.all[number])
            self._by_block.update(dict.fromkeys(passage.blocks, passage))
        return self._by_block[number]

    def _build(self, block: Block) -> Passage:
        tree = self._tree
        element = self._caption_element(block)
        numbers = self._blocks.inside(element) if element is not None else range(0)
        if block.number not in numbers:
            numbers = self._run_around(block)
        blocks = self._blocks.all[numbers.start : numbers.stop]
        root = tree.common_ancestor(tree.parents[blocks[0].pieces[0]], blocks[-1].pieces[-1])
        # What the markup says of the text counts up to the element that also holds an image.
        scope = tree.parents[min(root, block.owner if element is None else element)]
        worded, text, credit = self._read(blocks, scope)
        main = max(worded or blocks, key=lambda b: b.length)
        box = union(b.box for b in blocks) if tree.has_layout else None
        return Passage(numbers, main, root, element is not None, text, credit, box)

    def _caption_element(self, block: Block) -> int | None:
        """The outermost element around the block that is marked as a caption and holds no image."""
        tree, found = self._tree, None
        for ancestor in tree.ancestors(block.main):
            if not tree.inherited_marks(ancestor) & marks.CAPTION:
                break
            if tree.marks(ancestor) & marks.CAPTION:
                is_long = self._blocks.length_of(self._blocks.inside(ancestor)) > _LONGEST_CAPTION
                holds_image = self._layout.subjects_inside(ancestor)
                if is_long or (holds_image and tree.nodes[ancestor].tag != "figcaption"):
                    break
                found = ancestor
        return found

    def _run_around(self, block: Block) -> range:
        """The block with those that continue it: more lines of a caption, or its title."""
        start, stop = block.number, block.number + 1
        while stop - start < _MOST_JOINED and self._continues(start):
            start -= 1
        while stop - start < _MOST_JOINED and self._continues(stop):
            stop += 1
        return range(start, stop)

    def _continues(self, number: int) -> bool:
        """Whether a block goes on from the one before it."""
        if not 0 < number < len(self._blocks.all):
            return False
        tree, (first, second) = self._tree, self._blocks.all[number - 1 : number + 1]
        if self._layout.body_type in (first.type, second.type) and first.owner != second.owner:
            return False
        if self._layout.subjects_in(first.main, second.main):
            return False
        if first.box and second.box and not -6 <= second.box[1] - first.box[1] - first.box[3] <= 20:
            return False
        holder = tree.common_ancestor(first.main, second.main)
        inside = self._blocks.inside(holder)
        if len(inside) > _MOST_JOINED or tree.nodes[holder].tag == "tr":
            return False
        if any(tree.marks_below(holder, block.main) & marks.CAPTION for block in (first, second)):
            return False
        return first.owner == second.owner or first.type == second.type or self._is_label(first)

    def _is_label(self, block: Block) -> bool:
        text = self._blocks.text(block.pieces) if block.length < 20 else ""
        return bool(FIGURE_NUMBER.fullmatch(text.rstrip(".:")))

    def _read(self, blocks: list[Block], scope: int) -> tuple[list[Block], str, str]:
        """The blocks that have words of the caption, those words, and the credit."""
        tree = self._tree
        worded: list[Block] = []
        texts: list[str] = []
        credits: list[str] = []
        for block in blocks:
            own: list[int] = []
            credited: list[int] = []
            for piece in block.pieces:
                found = tree.marks_below(scope, tree.parents[piece])
                if found & (marks.CONTROL | marks.HIDDEN) or self._is_control(block, piece):
                    continue
                (credited if found & marks.CREDIT else own).append(piece)
            text, credit = split_credit(without_controls(self._blocks.text(own)[:_LONGEST_CAPTION]))
            credit = credit or (bare_credit(self._blocks.text(credited)) if credited else "")
            # Pages often hold a caption twice, for small and for large screens.
            if any(map(str.isalnum, text)) and not any(text in earlier for earlier in texts):
                worded.append(block)
                texts.append(text)
            if credit and credit not in credits:
                credits.append(credit)
        return worded, " ".join(texts), " ".join(credits)

    def _is_control(self, block: Block, piece: int) -> bool:
        node = self._tree.nodes[piece]
        at_edge = piece in (block.pieces[0], block.pieces[-1])
        return at_edge and is_control(node.text)
