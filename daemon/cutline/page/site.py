"""What other pages tell of a site: the images that it shows in the same way again and again."""

from collections.abc import Collection, Iterator

from cutline.page.addresses import absolute, image_address
from cutline.page.candidates import Candidate
from cutline.page.images import Image
from cutline.page.snapshot import Snapshot

Placement = int
"""An image's address, with the address that it links to or with a text near it, as a hash."""
SiteProfile = Collection[Placement]
"""The placements that many of a site's pages have."""

_NODES_AROUND = 12


def placements(snapshot: Snapshot) -> Iterator[Placement]:
    for picture in snapshot.pictures:
        if url := image_address(snapshot, picture):
            yield hash((url, _link(snapshot, picture.node)))
            near = snapshot.nodes[
                max(picture.node - _NODES_AROUND, 0) : picture.node + _NODES_AROUND
            ]
            yield from (hash((url, node.text)) for node in near if node.text.strip())


def boilerplate(
    snapshot: Snapshot, images: list[Image], captions: list[Candidate], site: SiteProfile
) -> set[Image]:
    """A photo that is a teaser on many pages is content where it has a caption of its own."""
    texts = {found.image: snapshot.nodes[found.passage.main.main].text for found in captions}
    return {
        image
        for image in (images if site else ())
        if hash((image.url, _link(snapshot, image.node))) in site
        and (image not in texts or hash((image.url, texts[image])) in site)
    }


def _link(snapshot: Snapshot, node: int) -> str:
    while node > 0 and snapshot.nodes[node].tag != "a":
        node = snapshot.nodes[node].parent
    return absolute(snapshot.url, snapshot.nodes[node].attributes.get("href", ""))
