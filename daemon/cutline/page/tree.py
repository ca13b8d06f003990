"""Questions about a snapshot's structure. Nodes are named by their position."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from cutline.page.marks import marks_of
from cutline.page.snapshot import Snapshot, Style

_INLINE_TAGS = frozenset([
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "del", "dfn", "em", "font",
    "i", "img", "ins", "kbd", "label", "mark",
    "nobr", "noscript", "picture", "q", "rp", "rt", "ruby", "s", "samp", "small", "source",
    "span", "strike", "strong", "sub", "sup", "svg", "time", "tt", "u", "var", "wbr",
])  # fmt: skip
_FORMULA_TAGS = frozenset([
    "math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mroot",
    "mrow", "ms", "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtext", "munder",
    "munderover", "semantics",
])  # fmt: skip
_INLINE_TAGS |= _FORMULA_TAGS


class Tree:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.nodes = nodes = snapshot.nodes
        self.parents = parents = [node.parent for node in nodes]
        self.has_layout = bool(snapshot.styles)
        self.ends = ends = list(range(1, len(nodes) + 1))
        """One past the last node inside each node."""
        for position in range(len(nodes) - 1, 0, -1):
            if ends[position] > ends[parents[position]]:
                ends[parents[position]] = ends[position]
        self._marks: dict[int, int] = {}
        self._inherited: dict[int, int] = {-1: 0}

    def inline_flags(self) -> list[bool]:
        """For each node, whether it flows within a line of text."""
        if not self.has_layout:
            return [node.tag in _INLINE_TAGS for node in self.nodes]
        inline = [style.inline for style in self.snapshot.styles] + [False]
        return [
            node.tag != "br" if inline[node.style] else node.tag in _FORMULA_TAGS
            for node in self.nodes
        ]

    def style(self, node: int) -> Style | None:
        number = self.nodes[node].style
        return self.snapshot.styles[number] if number >= 0 else None

    def ancestors(self, node: int) -> Iterator[int]:
        """From the parent up to the root."""
        while (node := self.parents[node]) >= 0:
            yield node

    def children(self, node: int) -> Iterator[int]:
        child = node + 1
        while child < self.ends[node]:
            yield child
            child = self.ends[child]

    def contains(self, ancestor: int, node: int) -> bool:
        return ancestor <= node < self.ends[ancestor]

    def common_ancestor(self, first: int, second: int) -> int:
        earlier, later = (first, second) if first < second else (second, first)
        while later > earlier:
            later = self.parents[later]
        return later

    def branch(self, ancestor: int, node: int) -> int:
        """The child of `ancestor` that holds `node`."""
        while self.parents[node] > ancestor:
            node = self.parents[node]
        return node

    def marks(self, node: int) -> int:
        marks = self._marks.get(node)
        if marks is None:
            marks = self._marks[node] = marks_of(self.nodes[node])
        return marks

    def inherited_marks(self, node: int) -> int:
        """The marks of a node and of all that it lies in."""
        known, path = self._inherited, []
        while (marks := known.get(node)) is None:
            path.append(node)
            node = self.parents[node]
        while path:
            node = path.pop()
            marks = known[node] = marks | self.marks(node)
        return marks

    def marks_below(self, ancestor: int, node: int) -> int:
        """The marks on the way from `node` up to, but without, `ancestor`."""
        marks = 0
        while node > ancestor:
            marks |= self.marks(node)
            node = self.parents[node]
        return marks

    def marks_around(self, node: int) -> int:
        """The marks of a node, its parent and its grandparent."""
        marks = self.marks(node)
        for ancestor in islice(self.ancestors(node), 2):
            marks |= self.marks(ancestor)
        return marks

    def enclosing(self, node: int, mark: int) -> int | None:
        """The nearest ancestor with a mark."""
        if not self.inherited_marks(self.parents[node]) & mark:
            return None
        return next(ancestor for ancestor in self.ancestors(node) if self.marks(ancestor) & mark)

    @cached_property
    def by_id(self) -> dict[str, int]:
        return {
            name: position
            for position, node in reversed(list(enumerate(self.nodes)))
            if (name := node.attributes.get("id") or node.attributes.get("name"))
        }
