"""Passages: the stretches of text that could each be one whole caption."""

import re
from dataclasses import dataclass
from functools import cached_property

from cutline.page import marks
from cutline.page.blocks import Block
from cutline.page.controls import is_control, without_controls
from cutline.page.credits import Setting, bare_credit, is_label, split_credit
from cutline.page.deixis import Anchor, Deixis
from cutline.page.geometry import union
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.referring import may_refer, references_in
from cutline.page.teasers import headline_of
from cutline.page.tree import Tree
from cutline.page.words import any_of
from cutline.records import Box

FIGURE_NUMBER = re.compile(
    rf"{any_of('captions', 'figure')}\.?\s?((?:[A-Z]\.?)?\d+(?:[.\-–]\d+)*)"
    r"(?:\s?\(?([a-h])\)?(?=[.:)]))?",
    re.I,
)
_LONGEST_CAPTION = 2500
_MOST_JOINED = 4
_CREDITS_PIECES, _AFTER_CREDIT = 4, 60
# In characters: room for "As you can see in", and as far as a caption is searched.
_OPENING, _POINTING = 20, 400
_SUITS = 0.4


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
    meant: set[Image] | None
    """The images that it points at, if it opens by pointing."""


def _type_of(tree: Tree, piece: int) -> object:
    return (style := tree.style(piece)) and (style.size, style.colour, style.family)


class Passages:
    """Finds the passage around a block, once."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._tree = layout.tree
        self._blocks = layout.blocks
        self._by_block: dict[int, Passage] = {}
        self._headlines: dict[Image, Block | None] = {}

    def around(self, number: int) -> Passage:
        if number not in self._by_block:
            passage = self._build(self._blocks.all[number])
            self._by_block.update(dict.fromkeys(passage.blocks, passage))
        return self._by_block[number]

    def headline_of(self, image: Image) -> Block | None:
        if image not in self._headlines:
            found = headline_of(self._layout, image)
            text = self._blocks.text(found.pieces) if found else ""
            is_credit = (":" in text or "©" in text) and not split_credit(text)[0]
            self._headlines[image] = None if is_credit else found
        return self._headlines[image]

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
        return Passage(
            numbers, main, root, element is not None, text, credit, box, self._meant(main, text)
        )

    def _meant(self, block: Block, text: str) -> set[Image] | None:
        language = self._layout.language
        if not may_refer([text[: 3 * _OPENING]], language):
            return None
        found = [r for r in references_in(text[:_POINTING], language) if r.bearing or r.places]
        if not found or found[0].start > _OPENING:
            return None
        readings = (self._deixis.resolve(one, Anchor(block, 0)) for one in found)
        meant = {image for images, suits in readings if suits >= _SUITS for image in images}
        # "The left image" may be a half of one, but "the photo above" is never the one below.
        return meant if meant or found[0].bearing in ("above", "below") else None

    @cached_property
    def _deixis(self) -> Deixis:
        layout, marks_of = self._layout, self._tree.inherited_marks
        content = [image for image in layout.subjects if layout.content_odds[image.number] > 0]
        marked = {
            block.number for block in self._blocks.all if marks_of(block.owner) & marks.CAPTION
        }
        return Deixis(layout, content or layout.subjects, marked)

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
        worded: list[Block] = []
        texts: list[str] = []
        credits: list[str] = []
        for block in blocks:
            own, credited = self._split_by_markup(block, scope)
            whole = without_controls(self._blocks.text(own)[:_LONGEST_CAPTION])
            settings = self._settings(whole, own, worded[0].main if worded else None, scope)
            text, credit = split_credit(whole, settings, texts[-1] if texts else "")
            if credited:
                credit = f"{credit} {bare_credit(self._blocks.text(credited))}".strip()
            # Pages often hold a caption twice, for small and for large screens.
            if any(map(str.isalnum, text)) and not any(text in earlier for earlier in texts):
                worded.append(block)
                texts.append(text)
            if credit and credit not in credits:
                credits.append(credit)
        return worded, " ".join(texts), " ".join(credits)

    def _split_by_markup(self, block: Block, scope: int) -> tuple[list[int], list[int]]:
        """Its pieces that may be the caption's, and those that the markup gives to the credit."""
        tree, own, credited = self._tree, list[int](), list[int]()
        is_in_credit = False
        for piece in block.pieces:
            found, text = tree.marks_below(scope, tree.parents[piece]), tree.nodes[piece].text
            if piece != block.pieces[-1] and is_label(text):
                is_in_credit = True
            elif not (found & (marks.CONTROL | marks.HIDDEN) or self._is_control(block, piece)):
                is_marked = bool(found & marks.CREDIT)
                is_in_credit &= len(text) < _AFTER_CREDIT
                (credited if is_marked or is_in_credit else own).append(piece)
                # What follows a credit at a caption's end belongs to it.
                is_in_credit |= is_marked and bool(own)
        return own, credited

    def _settings(
        self, text: str, pieces: list[int], first: int | None, scope: int
    ) -> dict[int, Setting]:
        """Where its last elements start. `first` is the text that a further line follows."""
        tree, found = self._tree, {}
        for n in range(max(len(pieces) - _CREDITS_PIECES, first is None), len(pieces)):
            piece, opening = pieces[n], pieces[0] if first is None else first
            holder = tree.nodes[tree.parents[piece]]
            if (
                tree.contains(tree.parents[piece], opening)
                or tree.ends[tree.parents[piece]] <= pieces[-1]
            ):
                continue
            is_restyled = _type_of(tree, piece) != _type_of(tree, opening) or holder.tag in (
                "small",
                "cite",
            )
            is_byline = bool(tree.marks_below(scope, tree.parents[piece]) & marks.META)
            start = len(text) - len(self._blocks.text(pieces[n:]))
            found[start] = Setting(is_restyled and holder.tag != "a", is_byline)
        return found

    def _is_control(self, block: Block, piece: int) -> bool:
        node = self._tree.nodes[piece]
        at_edge = piece in (block.pieces[0], block.pieces[-1])
        return at_edge and is_control(node.text)
