"""The addresses of the image that an element stands for."""

import re
from collections.abc import Iterator
from urllib.parse import urljoin

from cutline.page.snapshot import Node, Picture, Snapshot
from cutline.urls import without_login

IMAGE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|heic)\b", re.I)

# Each lazy loader has its own attribute. These are sure to hold the image that is to be shown.
_LAZY = re.compile(
    r"data-(?:(?:lazy\w*-|echo-)?src|(?:\w+-)?lazy(?:load)?|original|echo)(-?(?:src)?set)?"
)
# These hold another image or none, and archivers note a saved image's former address.
_OTHER = re.compile("error|fallback|default|placeholder|hover|back|dark|link|track|-original-src")
_ADDRESS = re.compile(r"(?:https?:)?/[^\s{]+$|data:image/")
_PLACEHOLDER_NAME = re.compile(r"placeholder|blank\.|spacer|pixel|1x1|lazy|loading|transparent")
_LARGEST_INLINE_PLACEHOLDER = 2000
_MOST_SOURCES = 16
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
    """Where the real image is, even while a placeholder or a preview stands in for it."""
    return next(addresses_of(snapshot, picture), "")


def addresses_of(snapshot: Snapshot, picture: Picture) -> Iterator[str]:
    """All that may hold the image, the best first. One may come more than once."""
    node = snapshot.nodes[picture.node]
    if picture.kind == "img":
        written = _of_image(snapshot.nodes, picture)
    else:
        written = iter([picture.url or node.attributes.get("poster", "")])
    return (absolute(snapshot.url, address) for address in written if address.strip())


def is_placeholder(url: str, picture: Picture) -> bool:
    if not url or (url == picture.url and picture.natural_size and max(picture.natural_size) <= 2):
        return True
    if url.startswith("data:"):
        return len(url) < _LARGEST_INLINE_PLACEHOLDER
    return bool(_PLACEHOLDER_NAME.search(url.partition("?")[0].rpartition("/")[2].lower()))


def by_size(srcset: str) -> list[str]:
    """Its addresses, the largest first."""
    sized = (
        (bare or described, float(found[1]) if (found := _SIZE.search(descriptor)) else 1.0)
        for bare, described, descriptor in _CANDIDATE.findall(srcset)
    )
    return [address for address, _ in sorted(sized, key=lambda pair: -pair[1])]


def _of_image(nodes: list[Node], picture: Picture) -> Iterator[str]:
    attributes = nodes[picture.node].attributes
    shown = picture.url or attributes.get("src", "")
    # An image that is inline is at hand, and a preview is far smaller than its box.
    width = (nodes[picture.node].box or (0, 0, 0, 0))[2]
    if picture.natural_size:
        is_whole = picture.natural_size[0] >= max(width / 2, 100)
    else:
        is_whole = shown.startswith("data:") and len(shown) > 4 * _LARGEST_INLINE_PLACEHOLDER
    is_real = not is_placeholder(shown, picture)
    if is_real and is_whole:
        yield shown
    yield from _in_attributes(attributes, lazy=True)
    if is_real:
        yield shown
    for source in (attributes, *_sources(nodes, picture.node)):
        yield from _in_attributes(source, lazy=True)
        yield from (x for x in by_size(source.get("srcset", "")) if not is_placeholder(x, picture))
    if not is_placeholder(written := attributes.get("src", ""), picture):
        yield written
    yield attributes.get("background-image", "")
    yield from _in_attributes(attributes, lazy=False)
    if not is_real:
        yield shown


def _in_attributes(attributes: dict[str, str], *, lazy: bool) -> Iterator[str]:
    """In the data attributes of known lazy loaders, or else in any other."""
    for name, value in attributes.items():
        if not name.startswith("data-") or bool(_LAZY.fullmatch(name)) != lazy:
            continue
        if lazy or not _OTHER.search(name):
            for address in by_size(value) if name.endswith("set") else [value.strip()]:
                is_file = " " not in address and IMAGE_FILE.search(address)
                if is_file or _ADDRESS.match(address) or (lazy and "/" in address):
                    yield address


def _sources(nodes: list[Node], position: int) -> list[dict[str, str]]:
    """The attributes of the <source> elements in the image's own <picture>."""
    parent = nodes[position].parent
    while nodes[parent].tag == "source":  # lxml does not know that it has no end tag.
        parent = nodes[parent].parent
    if nodes[parent].tag != "picture":
        return []
    before = nodes[parent : min(position, parent + _MOST_SOURCES)]
    return [node.attributes for node in before if node.tag == "source"]
