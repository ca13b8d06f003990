"""Images that advertise another page, whose headline is no caption."""

import re
from itertools import islice

from cutline.page import marks
from cutline.page.blocks import Block
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.tree import Tree

ENLARGEMENT = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg)\b|^(?:data:|javascript:|$)|#", re.I)

_MOST_NODES, _MOST_LEVELS, _MOST_TEXT = 120, 6, 500
_SHORTEST_HEADLINE = 12


def link_away(tree: Tree, image: Image) -> int | None:
    """The image's link, if it leads to another page and not to a larger copy."""
    link = tree.enclosing(image.node, marks.LINK)
    is_away = link is not None and not ENLARGEMENT.search(tree.nodes[link].attributes["href"])
    return link if is_away else None


def headline_of(layout: Layout, image: Image) -> Block | None:
    """Text that links to where the image does or, if that has no link, its card's heading."""
    tree, blocks = layout.tree, layout.blocks
    link = link_away(tree, image)
    target = None if link is None else tree.nodes[link].attributes["href"]
    if target is None and tree.inherited_marks(image.node) & marks.LINK:
        return None
    searched = 0
    for card in islice(tree.ancestors(image.node), _MOST_LEVELS):
        inside = blocks.inside(card)
        is_large = tree.ends[card] - card > _MOST_NODES or blocks.length_of(inside) > _MOST_TEXT
        if is_large or not card:
            break
        if len(inside) == searched:  # A wrapper that adds no text.
            continue
        searched = len(inside)
        linked = [
            block
            for block in blocks.all[inside.start : inside.stop]
            if _leads_to(tree, block, target)
        ]
        if linked and (target or len(layout.subjects_inside(card)) == 1):
            return max(linked, key=lambda block: (_is_heading(tree, block), block.length))
    return None


def _leads_to(tree: Tree, block: Block, target: str | None) -> bool:
    if (
        block.length < _SHORTEST_HEADLINE
        or (link := tree.enclosing(block.main, marks.LINK)) is None
    ):
        return False
    address = tree.nodes[link].attributes["href"]
    if target is None:
        return _is_heading(tree, block) and not ENLARGEMENT.search(address)
    return address == target and len(tree.nodes[block.main].text) > block.length / 2


def _is_heading(tree: Tree, block: Block) -> bool:
    return bool(tree.inherited_marks(tree.parents[block.main]) & marks.HEADING)
