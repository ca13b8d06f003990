"""The page's text as blocks: runs that a reader sees as one, however markup splits them."""

from bisect import bisect_left
from collections import Counter, deque
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate, islice

from msgspec.structs import astuple

from cutline.page.geometry import union
from cutline.page.snapshot import TEXT
from cutline.page.tree import Tree
from cutline.records import Box

# A formula's source, readings over characters, and maybe a footnote's mark.
_BESIDE_THE_TEXT = frozenset(["annotation", "annotation-xml", "rt", "rp", "sup"])
# What sets the second part of such a formula off in plain text.
_SYMBOLS = ("mi", "mn", "mo")
_SIGNS = {"msup": "^", "mfrac": "/"}


@dataclass(slots=True, eq=False)
class Block:
    number: int
    owner: int
    """The block-level element that the text flows in."""
    pieces: list[int]
    """Its text nodes."""
    length: int
    main: int
    """Its longest piece, which stands for its type."""
    type: Hashable = None
    """Equal among blocks that are set alike."""
    box: Box | None = None


class Blocks:
    """All blocks of a page, in document order."""

    def __init__(self, tree: Tree, pictures: set[int]) -> None:
        """`pictures` are the nodes that are large enough to interrupt a run of text."""
        self._tree = tree
        self.rules: list[int] = []
        """The page's <hr> elements."""
        self.all = self._split(pictures)
        self._starts = [block.pieces[0] for block in self.all]
        self._length_before = [0, *accumulate(block.length for block in self.all)]
        self.length_by_type: Counter[Hashable] = Counter()
        self._set_types()

    def first_after(self, node: int) -> int:
        """The number of the first block that starts at or after a node."""
        return bisect_left(self._starts, node)

    def inside(self, node: int) -> range:
        return range(self.first_after(node), self.first_after(self._tree.ends[node]))

    def length_of(self, numbers: range) -> int:
        return self._length_before[numbers.stop] - self._length_before[numbers.start]

    def is_ruled_off(self, first: int, second: int) -> bool:
        """Whether a rule lies between two nodes."""
        return bisect_left(self.rules, first) != bisect_left(self.rules, second)

    def text(self, pieces: Iterable[int]) -> str:
        """Text nodes joined as they read."""
        nodes = self._tree.nodes
        parts: list[str] = []
        previous = -1
        for piece in pieces:
            if parts:
                parts.append(self._joint(previous, piece))
            parts.append(nodes[piece].text)
            previous = piece
        return " ".join("".join(parts).replace("\xad", "").replace("\u200b", "").split())

    def _joint(self, previous: int, piece: int) -> str:
        nodes = self._tree.nodes
        if (
            nodes[nodes[piece].parent].tag in _SYMBOLS
            and nodes[nodes[previous].parent].tag in _SYMBOLS
        ):
            return _SIGNS.get(nodes[self._tree.common_ancestor(previous, piece)].tag, "")
        return " " * self._are_apart(previous, piece)

    def _are_apart(self, previous: int, piece: int) -> bool:
        tree = self._tree
        before, after = tree.nodes[previous], tree.nodes[piece]
        if any(
            node.text[-1:].isspace() or node.tag == "br"
            for node in tree.nodes[previous + 1 : piece]
        ):
            return True
        if self._starts[self.first_after(piece + 1) - 1] == piece:
            return True
        # Two spans with nothing between them are kept apart by a style sheet.
        side_by_side = not tree.contains(before.parent, piece) and after.parent > previous
        side_by_side &= tree.nodes[after.parent].tag != "ruby"
        starts_word = after.text[:1].isalnum() and not after.text[:1].islower()
        return side_by_side and len(before.text) > 1 and starts_word

    def _split(self, pictures: set[int]) -> list[Block]:
        nodes, parents = self._tree.nodes, self._tree.parents
        inline = self._tree.inline_flags()
        owners = list(range(len(nodes)))
        blocks: list[Block] = []
        block: Block | None = None
        line_breaks = longest = 0
        for position, node in (remaining := enumerate(nodes)):
            if node.tag == TEXT:
                owner, length = owners[node.parent], len(node.text.strip())
                # One <br> only wraps a line, unless the type changes with it.
                restyled = line_breaks and block and parents[block.pieces[-1]] != node.parent
                if block is None or block.owner != owner or line_breaks > 1 or restyled:
                    block = Block(len(blocks), owner, [position], length, position)
                    blocks.append(block)
                    longest = length
                else:
                    block.pieces.append(position)
                    block.length += length
                    if length > longest:
                        block.main, longest = position, length
                line_breaks = 0
            elif node.tag in _BESIDE_THE_TEXT and self._is_beside_the_text(position):
                deque(islice(remaining, self._tree.ends[position] - position - 1), maxlen=0)
            elif inline[position] and position and position not in pictures:
                owners[position] = owners[node.parent]
            elif node.tag == "br":
                line_breaks += 1
            else:
                block = None
                if node.tag == "hr":
                    self.rules.append(position)
        return blocks

    def _is_beside_the_text(self, position: int) -> bool:
        tree = self._tree
        if tree.nodes[position].tag != "sup":
            return True
        around = (
            tree.nodes[n] for n in (tree.parents[position], position + 1) if n < len(tree.nodes)
        )
        return any(node.attributes.get("href", "").startswith("#") for node in around)

    def _set_types(self) -> None:
        nodes, length_by_type = self._tree.nodes, self.length_by_type
        for block in self.all:
            main = nodes[block.main]
            if style := self._tree.style(block.main):
                block.type = astuple(style)[2:]  # All but how it flows and is framed.
                block.box = union(nodes[piece].box for piece in block.pieces)
            else:
                owner = nodes[block.owner]
                block.type = (owner.tag, owner.attributes.get("class"), nodes[main.parent].tag)
            length_by_type[block.type] += block.length
