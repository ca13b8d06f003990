"""A picture of the snapshot, with the facts about it that the page stage keeps asking for."""

import re
from dataclasses import dataclass

from cutline.page.addresses import image_address
from cutline.page.hidden_text import file_name
from cutline.page.snapshot import Picture
from cutline.page.tree import Tree
from cutline.records import Box, Kind

_PIXELS = re.compile(r"\s*(\d{1,6})(?:\.\d+)?(?:px)?\s*$")


@dataclass(slots=True, eq=False)
class Image:
    number: int
    """Its position among the snapshot's pictures."""
    node: int
    kind: Kind
    url: str
    file_name: str
    alt: str | None
    box: Box | None
    width: int | None
    height: int | None
    """As drawn or, failing that, as declared."""


def image_of(tree: Tree, number: int, picture: Picture) -> Image:
    node = tree.nodes[picture.node]
    attributes = node.attributes
    url = image_address(tree.snapshot, picture)
    # A missing image collapses to its alt text or to nothing, which says little of its size.
    is_missing = picture.kind == "img" and (picture.natural_size is None or picture.url != url)
    box = node.box if node.box and node.box[2] and node.box[3] else None
    width: int | None
    height: int | None
    if box and not (is_missing and box[3] < 48):
        width, height = box[2:]
    else:
        width, height = _pixels(attributes.get("width")), _pixels(attributes.get("height"))
        if width is None and picture.natural_size and not is_missing:
            width, height = picture.natural_size
    alt = attributes.get("alt", attributes.get("aria-label"))
    return Image(number, picture.node, picture.kind, url, file_name(url), alt, box, width, height)


def _pixels(length: str | None) -> int | None:
    # Some frameworks write 0 for "sized by the style sheet".
    found = _PIXELS.match(length) if length else None
    return int(found[1]) or None if found else None
