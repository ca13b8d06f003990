"""The address of the image that an element stands for."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from cutline.page.snapshot import Node, Picture, Snapshot
from cutline.urls import without_login

_LAZY_SOURCE = re.compile(
    r"data-(?:(?:lazy-|lazyload-|echo-)?src|lazy|(?:\w+-)?lazyload|original|echo|url)"
)
_LAZY_SETS = ("data-srcset", "data-lazy-srcset")
_PLACEHOLDER_NAME = re.compile(r"placeholder|blank\.|spacer|pixel|1x1|lazy|loading|transparent")
_LARGEST_INLINE_PLACEHOLDER = 2000
# As in the HTML standard, an address runs to white space, so it may hold commas.
_CANDIDATE = re.compile(r"[\s,]*(?:(\S+?),+(?=\s|$)|(\S+)([^,]*))")
_SIZE = re.compile(r"(?<!\d)(\d++(?:\.\d++)?)[wx]")


def absolute(base: str, address: str) -> str:
    address = address.strip()
    if not address or address.startswith(("https://", "http://", "data:")):
        return address
    if address.startswith("//"):
        return f"http:{address}" if base.startswith("http:") else f"https:{address}"
    try:
        return urljoin(base, address)
    except ValueError:
        return address


def as_recorded(url: str) -> str:
    return url[:48] + "…" if url.startswith("data:") and len(url) > 48 else without_login(url)


def image_address(snapshot: Snapshot, picture: Picture) -> str:
    """Where the real image is, even while a placeholder stands in for it."""
    attributes = snapshot.nodes[picture.node].attributes
    if picture.kind == "svg":
        return ""
    if picture.kind != "img":
        return absolute(snapshot.url, picture.url or attributes.get("poster", ""))
    shown = picture.url or attributes.get("src", "")
    if not shown or _may_be_placeholder(shown, picture):
        shown = next(_alternatives(snapshot.nodes, picture.node), shown)
    return absolute(snapshot.url, shown)


def largest_candidate(srcset: str) -> str:
    best, best_size = "", -1.0
    for bare, described, descriptor in _CANDIDATE.findall(srcset):
        size = float(found[1]) if (found := _SIZE.search(descriptor)) else 1.0
        if size > best_size:
            best, best_size = bare or described, size
    return best


def _may_be_placeholder(url: str, picture: Picture) -> bool:
    if picture.natural_size and max(picture.natural_size) <= 2:
        return True
    if url.startswith("data:"):
        return len(url) < _LARGEST_INLINE_PLACEHOLDER
    return bool(_PLACEHOLDER_NAME.search(url.rpartition("/")[2].lower()))


def _alternatives(nodes: list[Node], position: int) -> Iterator[str]:
    image = nodes[position]
    for name, value in image.attributes.items():
        if _LAZY_SOURCE.fullmatch(name) and ("/" in value or "." in value):
            yield value
    sources = [node for node in nodes[max(position - 8, 0) : position] if node.tag == "source"]
    for node in (image, *sources):
        for name in (*_LAZY_SETS, "srcset"):
            address = largest_candidate(node.attributes.get(name, ""))
            if address and not address.startswith("data:"):
                yield address
