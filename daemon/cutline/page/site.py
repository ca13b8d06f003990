"""What other pages tell of a site: the images that it shows in the same way again and again."""

from collections.abc import Collection, Iterator

from cutline.page.addresses import image_address
from cutline.page.candidates import ENLARGEMENT, Candidate
from cutline.page.images import Image
from cutline.page.snapshot import Snapshot

Placement = int
"""An image's address, with whether it leads to another page or with a text near it, as a hash."""
SiteProfile = Collection[Placement]
"""The placements that many of a site's pages have."""

_NODES_AROUND = 12


def placements(snapshot: Snapshot) -> Iterator[Placement]:
    for picture in snapshot.pictures:
        if url := image_address(snapshot, picture):
            yield hash((url, _leads_away(snapshot, picture.node)))
            start = max(picture.node - _NODES_AROUND, 0)
            near = snapshot.nodes[start : picture.node + _NODES_AROUND]
            yield from (hash((url, node.text)) for node in near if node.text.strip())


def boilerplate(
    snapshot: Snapshot, images: list[Image], captions: list[Candidate], site: SiteProfile
) -> set[Image]:
    """A photo that is a teaser on many pages is content where it has a caption of its own."""
    texts = {found.image: snapshot.nodes[found.passage.main.main].text for found in captions}
    return {
        image
        for image in (images if site else ())
        if hash((image.url, _leads_away(snapshot, image.node))) in site
        and (image not in texts or hash((image.url, texts[image])) in site)
    }


def _leads_away(snapshot: Snapshot, node: int) -> bool:
    while node > 0 and snapshot.nodes[node].tag != "a":
        node = snapshot.nodes[node].parent
    return not ENLARGEMENT.search(snapshot.nodes[node].attributes.get("href", ""))
