"""The passages that might be an image's caption, and how each lies to the image."""

from dataclasses import dataclass, field

from cutline.clues import Strengths
from cutline.page import geometry, marks
from cutline.page.blocks import Block
from cutline.page.geometry import Bearing
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.passages import Passage, Passages
from cutline.records import Box

_LOOK_AHEAD = 8
_REACH = 120
_LARGEST_GALLERY = 24


@dataclass(slots=True, eq=False)
class Candidate:
    layout: Layout
    image: Image
    passage: Passage
    rank: int
    """1 for the first passage after the image, -1 for the last before it, 0 for any other."""
    holder: int
    """The lowest element that holds both."""
    other_text: int
    """How many characters the holder has besides the passage and credits."""
    marks: int
    """Of the elements that hold the passage but not the image."""
    bearing: Bearing | None = None
    """None without boxes."""
    gap: int = 0
    anchor: Box | None = None
    """The image's box or, where the passage is alone with several images, that of them all."""
    strengths: Strengths = field(default_factory=dict)
    """The clues of the latest look."""
    own_strengths: Strengths = field(default_factory=dict)
    """Those of the first look, once there has been a second."""
    score: float = 0.0
    probability: float = 0.0
    rival: Candidate | None = None
    """For a winner, a close second."""


def candidates_for(layout: Layout, passages: Passages, image: Image) -> list[Candidate]:
    headline = passages.headline_of(image)
    tree, blocks = layout.tree, layout.blocks
    if headline and not _has_marked_text(layout, image):
        return []
    ranks = _in_document_order(layout, passages, image)
    for block in (*_named_by_aria(layout, image), *_drawn_nearby(layout, image)):
        if not belongs_to_another(layout, image, block):
            ranks.setdefault(passages.around(block.number), 0)

    found = []
    for passage, rank in ranks.items():
        if not passage.text or (image.box and not passage.box):
            continue
        if headline and not _is_true_caption(layout, image, passage, headline):
            continue
        holder = tree.common_ancestor(image.node, passage.root)
        other_text = blocks.length_of(blocks.inside(holder)) - blocks.length_of(passage.blocks)
        own_marks = tree.marks_below(holder, tree.parents[passage.main.main])
        candidate = Candidate(layout, image, passage, rank, holder, max(other_text, 0), own_marks)
        if image.box and passage.box:
            sharers = layout.subjects_inside(holder)[: _LARGEST_GALLERY if other_text <= 0 else 0]
            boxes = [image.box, *(layout.subjects[n].box for n in sharers)]
            candidate.anchor = anchor = geometry.union(boxes) or image.box
            candidate.bearing, candidate.gap = geometry.bearing(anchor, passage.box)
        found.append(candidate)
    return found


def _has_marked_text(layout: Layout, image: Image) -> bool:
    tree, first = layout.tree, layout.blocks.first_after(image.node)
    near = (tree.parents[block.main] for block in layout.blocks.all[max(first - 1, 0) : first + 3])
    return any(tree.inherited_marks(node) & (marks.CAPTION | marks.CREDIT) for node in near)


def _is_true_caption(layout: Layout, image: Image, passage: Passage, headline: Block) -> bool:
    """A teaser may have one too, and a caption's own link may look like a headline."""
    tree = layout.tree
    if passage.credit or not passage.marked:
        return bool(passage.credit)
    if headline.number in passage.blocks:
        return not tree.inherited_marks(passage.root) & marks.LINK
    return not tree.inherited_marks(image.node) & marks.LINK


def belongs_to_another(layout: Layout, image: Image, block: Block) -> bool:
    """Whether the block is grouped with another image, as the text of a neighbouring card is."""
    tree = layout.tree
    holder = tree.common_ancestor(image.node, block.owner)
    if holder == block.owner:
        return False
    # An image in the text itself, such as a formula, is no owner.
    others = layout.subjects_inside(tree.branch(holder, block.owner))
    return len(others) > len(layout.subjects_inside(block.owner))


def aria_targets(layout: Layout, image: Image) -> list[int]:
    """The elements that ARIA gives as the name or description of an image or of its wrapper."""
    tree = layout.tree
    nodes = tree.nodes[image.node], tree.nodes[tree.parents[image.node]]
    lists = (n.attributes.get(a) for n in nodes for a in ("aria-describedby", "aria-labelledby"))
    ids = [name for names in lists if names for name in names.split()[:4]]
    return [tree.by_id[name] for name in ids if name in tree.by_id]


def _named_by_aria(layout: Layout, image: Image) -> list[Block]:
    inside = (layout.blocks.inside(node) for node in aria_targets(layout, image))
    return [layout.blocks.all[numbers[0]] for numbers in inside if numbers]


def _in_document_order(layout: Layout, passages: Passages, image: Image) -> dict[Passage, int]:
    """The nearest passage with words on each side, and marked captions a little further on."""
    tree, blocks = layout.tree, layout.blocks
    first = blocks.first_after(image.node)
    ranks: dict[Passage, int] = {}
    before = range(first - 1, max(first - 3, -1), -1)
    after = range(first, min(first + _LOOK_AHEAD, len(blocks.all)))
    for rank, numbers in ((1, after), (-1, before)):
        for number in numbers:
            if belongs_to_another(layout, image, blocks.all[number]):
                break
            if (passage := passages.around(number)).text:
                ranks.setdefault(passage, rank)
                break
    # Those beyond the next image are that one's.
    following = layout.subjects_in(image.node + 1, len(tree.nodes))
    ahead = blocks.all[first : first + _LOOK_AHEAD]
    limit = layout.subjects[following[0]].node if following else len(tree.nodes)
    further = [block for block in ahead if block.main < limit] or ahead[:2]
    if (figure := tree.enclosing(image.node, marks.FIGURE)) is not None:
        inside = blocks.inside(figure)
        further += [blocks.all[number] for number in (*inside[:1], *inside[-1:])]
    for block in further:
        is_marked = tree.inherited_marks(tree.parents[block.main]) & marks.CAPTION
        if is_marked and not belongs_to_another(layout, image, block):
            ranks.setdefault(passages.around(block.number), 0)
    return ranks


def _drawn_nearby(layout: Layout, image: Image) -> list[Block]:
    """The nearest block on each side of the image, wherever it is in the document."""
    if image.box is None:
        return []
    nearest: dict[Bearing, tuple[int, int, Block]] = {}
    for block in layout.blocks_by_place.near(image.box, _REACH):
        if block.box:
            side, gap = geometry.bearing(image.box, block.box)
            order = (gap, -block.length)
            if gap <= _REACH and (side not in nearest or order < nearest[side][:2]):
                nearest[side] = (*order, block)
    return [block for _, _, block in nearest.values()]
