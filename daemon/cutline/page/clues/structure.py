"""Clues in the markup and in the order of the document."""

from itertools import islice

from cutline.clues import Clues
from cutline.page import marks
from cutline.page.candidates import Candidate, aria_targets
from cutline.page.teasers import link_away

CLUES: Clues[Candidate] = Clues()
clue = CLUES.add

_LITTLE_TEXT = 120
_NEARBY = 30


@clue("marked as a caption")
def marked(c: Candidate) -> float:
    return c.passage.marked and c.other_text <= _LITTLE_TEXT


@clue("marked as a caption")
def marked_further_off(c: Candidate) -> float:
    return c.passage.marked and c.other_text > _LITTLE_TEXT


@clue("in the same figure")
def same_figure(c: Candidate) -> float:
    tree = c.layout.tree
    inside = tree.inherited_marks(c.holder) & (marks.FIGURE | marks.CAPTION)
    return bool(inside) and not c.marks & marks.FIGURE and c.other_text < 4 * _LITTLE_TEXT


@clue("outside the image's figure")
def outside_figure(c: Candidate) -> float:
    figure = c.layout.tree.enclosing(c.image.node, marks.FIGURE)
    return figure is not None and figure > c.holder


@clue("the caption of a table or a listing")
def of_something_else(c: Candidate) -> float:
    tree, node = c.layout.tree, c.passage.main.main
    if tree.inherited_marks(c.holder) & marks.FIGURE or not (
        c.passage.marked or c.marks & marks.FIGURE
    ):
        return False
    own = range(branch := tree.branch(c.holder, node), tree.ends[branch])
    tags = {node.tag for node in tree.nodes[own.start : min(own.stop, own.start + 4 * _NEARBY)]}
    return not tags.isdisjoint(("table", "pre", "blockquote", "iframe"))


@clue("part of a media player")
def player_text(c: Candidate) -> float:
    tree = c.layout.tree
    if c.passage.marked or c.passage.credit:
        return False
    parts = range(c.holder, tree.ends[c.holder] if tree.ends[c.holder] - c.holder < _NEARBY else 0)
    return bool(c.marks & marks.PLAYER) or any(tree.marks(part) & marks.PLAYER for part in parts)


@clue("named by ARIA")
def named_by_aria(c: Candidate) -> float:
    tree = c.layout.tree
    return any(tree.contains(node, c.passage.main.main) for node in aria_targets(c.layout, c.image))


@clue("the next text")
def follows(c: Candidate) -> float:
    return c.rank == 1


@clue("the text just before")
def precedes(c: Candidate) -> float:
    return c.rank == -1


@clue("alone with the image")
def alone_together(c: Candidate) -> float:
    return c.other_text == 0


@clue("grouped with the image")
def grouped(c: Candidate) -> float:
    return 1 / (1 + c.other_text / _LITTLE_TEXT)


@clue("beyond another image")
def image_between(c: Candidate) -> float:
    start, stop = sorted((c.image.node, c.passage.main.main))
    return c.other_text > _LITTLE_TEXT and bool(c.layout.subjects_in(start + 1, stop))


@clue("beyond a rule")
def rule_between(c: Candidate) -> float:
    return c.layout.blocks.is_ruled_off(c.image.node, c.passage.main.main)


@clue("the image has text of its own")
def image_has_nearer_text(c: Candidate) -> float:
    node = c.layout.tree.branch(c.holder, c.image.node)
    return node != c.holder and bool(c.layout.blocks.inside(node))


@clue("in the same paragraph")
def same_paragraph(c: Candidate) -> float:
    return c.layout.tree.contains(c.passage.main.owner, c.image.node)


@clue("a heading")
def heading(c: Candidate) -> float:
    return bool(c.marks & marks.HEADING) and not c.passage.marked


@clue("a link")
def link(c: Candidate) -> float:
    tree, block = c.layout.tree, c.passage.main
    if c.passage.marked:
        return 0
    linked = (p for p in block.pieces if tree.inherited_marks(tree.parents[p]) & marks.LINK)
    return sum(len(tree.nodes[piece].text) for piece in linked) > 0.6 * block.length


@clue("a byline, a date or a menu")
def page_boilerplate(c: Candidate) -> float:
    return bool(c.marks & (marks.META | marks.BOILERPLATE | marks.CODE)) and not c.passage.marked


@clue("leads to the same page as the image")
def teaser_headline(c: Candidate) -> float:
    tree = c.layout.tree
    link = None if c.passage.credit or c.passage.marked else link_away(tree, c.image)
    if link is None:
        return 0
    start, stop = max(link - _NEARBY, c.holder), min(tree.ends[link] + _NEARBY, tree.ends[c.holder])
    targets = [node.attributes.get("href") for node in tree.nodes[start:stop] if node.tag == "a"]
    return targets.count(tree.nodes[link].attributes["href"]) > 1


@clue("part of a teaser for another page")
def teaser(c: Candidate) -> float:
    tree = c.layout.tree
    card = tree.enclosing(c.image.node, marks.TEASER)
    is_plain = not (c.passage.marked or c.passage.credit)
    return card is not None and is_plain and tree.ends[card] - card < 4 * _NEARBY


@clue("an item of a list")
def list_item(c: Candidate) -> float:
    return bool(c.marks & marks.ITEM)


@clue("in the table cell above or below")
def same_table_column(c: Candidate) -> float:
    tree = c.layout.tree
    if tree.nodes[c.holder].tag not in ("table", "tbody"):
        return 0
    image_row, image_column = _table_place(c, c.image.node)
    row, column = _table_place(c, c.passage.main.main)
    adjacent = tree.ends[min(image_row, row)] == max(image_row, row)
    return adjacent and image_column == column


def _table_place(c: Candidate, node: int) -> tuple[int, int]:
    """The row that holds a node, and the number of its cell."""
    tree = c.layout.tree
    while tree.parents[node] > c.holder and tree.parents[tree.parents[node]] > c.holder:
        node = tree.parents[node]
    row = tree.parents[node]
    return row, sum(cell < node for cell in islice(tree.children(row), 50))


@clue("")
def content_image(c: Candidate) -> float:
    return max(min(c.layout.content_odds[c.image.number], 2), -2) / 2
