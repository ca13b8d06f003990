"""A page as the collector or the HTML reader hands it over: a flat list of nodes."""

from msgspec import Struct
from msgspec.structs import replace

from cutline.records import Box, Kind

TEXT = "#text"
MAX_NODES = 1_000_000
MAX_PICTURES = 20_000
# Browsers stop nesting at 512; shadow roots and frames add to that.
MAX_DEPTH = 1024


class Style(Struct, array_like=True, frozen=True):
    inline: bool
    framed: bool
    """Whether a border or a background sets the element off."""
    size: float
    bold: bool
    italic: bool
    colour: str
    family: str
    centred: bool


class Node(Struct, array_like=True, gc=False):
    """An element or a piece of text. A node comes before its children and after its parent."""

    parent: int
    tag: str
    text: str
    attributes: dict[str, str]
    box: Box | None = None
    """None where the node is not drawn, or the page has no layout."""
    style: int = -1


class Picture(Struct, gc=False):
    """A node that shows an image of some kind."""

    node: int
    kind: Kind
    url: str = ""
    """What the browser chose to load, if a browser took the snapshot."""
    index: int | None = None
    natural_size: tuple[int, int] | None = None


class Snapshot(Struct, kw_only=True):
    url: str
    """What the page's relative addresses are relative to."""
    title: str = ""
    language: str = ""
    nodes: list[Node]
    pictures: list[Picture]
    styles: list[Style] = []
    linked_data: list[str] = []
    """The page's JSON-LD scripts."""

    def __post_init__(self) -> None:
        if not 0 < len(self.nodes) <= MAX_NODES:
            raise ValueError(f"a page must have between 1 and {MAX_NODES:,} nodes")
        if len(self.pictures) > MAX_PICTURES:
            raise ValueError(f"a page may have at most {MAX_PICTURES:,} images")

    def validate(self) -> None:
        """Raise ValueError unless a snapshot from outside is a tree in document order."""
        if self.nodes[0].parent != -1 or self.nodes[0].tag == TEXT:
            raise ValueError("the first node must be the root element")
        open_elements = [-1]
        for position, node in enumerate(self.nodes):
            while open_elements and open_elements[-1] != node.parent:
                open_elements.pop()
            if not open_elements or (position and node.parent < 0):
                raise ValueError(f"node {position} is not in document order")
            if not -1 <= node.style < len(self.styles):
                raise ValueError(f"node {position} has an unknown style")
            if node.box and not all(abs(value) < 2**31 for value in node.box):
                raise ValueError(f"node {position} has an impossible box")
            if node.tag != TEXT:
                open_elements.append(position)
            if len(open_elements) > MAX_DEPTH + 1:
                raise ValueError(f"a page may nest at most {MAX_DEPTH} elements deep")
        places = [picture.node for picture in self.pictures]
        if places != sorted(places) or not all(0 <= p < len(self.nodes) for p in places):
            raise ValueError("pictures must name nodes, in document order")

    def graft(self, frame: Snapshot, host: int) -> Snapshot:
        """This page with a frame's page set inside the childless element `host`."""
        left, top, _, _ = self.nodes[host].box or (0, 0, 0, 0)
        start, added = host + 1, len(frame.nodes)

        def inside(node: Node) -> Node:
            box = node.box and (node.box[0] + left, node.box[1] + top, *node.box[2:])
            style = node.style + len(self.styles) if node.style >= 0 else -1
            return replace(node, parent=node.parent + start, box=box, style=style)

        def moved(position: int) -> int:
            return position + added * (position >= start)

        after = [replace(node, parent=moved(node.parent)) for node in self.nodes[start:]]
        nodes = [*self.nodes[:start], *map(inside, frame.nodes), *after]
        pictures = [replace(picture, node=moved(picture.node)) for picture in self.pictures]
        pictures += [replace(p, node=p.node + start, index=None) for p in frame.pictures]
        pictures.sort(key=lambda picture: picture.node)
        return replace(self, nodes=nodes, pictures=pictures, styles=self.styles + frame.styles)


def lone_image(url: str) -> Snapshot:
    """An image file, as a page with one image."""
    nodes = [Node(-1, "body", "", {}), Node(0, "img", "", {})]
    return Snapshot(url=url, nodes=nodes, pictures=[Picture(1, "img", url, 0)])
