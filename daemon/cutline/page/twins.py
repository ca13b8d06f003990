"""A lazy image and its copy in <noscript>, which are one image."""

from itertools import islice

from cutline.page.addresses import IMAGE_FILE, absolute, addresses_of, image_address, is_placeholder
from cutline.page.hidden_text import file_name
from cutline.page.snapshot import TEXT, Picture, Snapshot

_FARTHEST = 12
_ADDRESSES_COMPARED = 8


def twins_in(snapshot: Snapshot) -> dict[int, int]:
    """For the lesser picture of each pair, the one that stands for both. All by position."""
    pictures, twins = snapshot.pictures, dict[int, int]()
    for number, copy in enumerate(pictures):
        if not _is_in_noscript(snapshot, copy):
            continue
        for other in (number - 1, number + 1):
            is_taken = other in twins or twins.get(other - 1) == other
            if (
                0 <= other < len(pictures)
                and not is_taken
                and _are_twins(snapshot, lazy := pictures[other], copy)
            ):
                # With scripts off, a browser draws the copy.
                is_drawn = copy.natural_size and snapshot.nodes[copy.node].box
                is_better = is_drawn or is_placeholder(image_address(snapshot, lazy), lazy)
                twins.update({other: number} if is_better else {number: other})
                break
    return twins


def _is_in_noscript(snapshot: Snapshot, picture: Picture) -> bool:
    node = snapshot.nodes[snapshot.nodes[picture.node].parent]
    while node.tag in ("picture", "source"):
        node = snapshot.nodes[node.parent]
    return node.tag == "noscript"


def _are_twins(snapshot: Snapshot, lazy: Picture, copy: Picture) -> bool:
    start, stop = sorted((lazy.node, copy.node))
    if stop - start > _FARTHEST or lazy.kind != copy.kind or _is_in_noscript(snapshot, lazy):
        return False
    if any(node.tag == TEXT for node in snapshot.nodes[start:stop]):
        return False
    own, other = (snapshot.nodes[picture.node].attributes for picture in (lazy, copy))
    address = image_address(snapshot, lazy)
    if is_placeholder(address, lazy):
        return other.get("width") not in ("0", "1")
    if address == absolute(snapshot.url, lazy.url or own.get("src", "")):  # It is not lazy at all.
        return address == image_address(snapshot, copy)
    has_same_alt = bool(own.get("alt")) and own["alt"] == other.get("alt")
    return has_same_alt or not _names(snapshot, lazy).isdisjoint(_names(snapshot, copy))


def _names(snapshot: Snapshot, picture: Picture) -> set[str]:
    """Of its files, whatever size is asked for. A resizing service has one name for all."""
    addresses = islice(addresses_of(snapshot, picture), _ADDRESSES_COMPARED)
    return {name if IMAGE_FILE.search(name := file_name(url)) else url for url in addresses}
