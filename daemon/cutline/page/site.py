"""What other pages tell of a site: the images that it shows in the same way again and again."""

import zlib
from collections.abc import Collection, Iterator, Mapping

from cutline.page.addresses import image_address
from cutline.page.candidates import Candidate
from cutline.page.images import Image
from cutline.page.snapshot import Snapshot
from cutline.page.teasers import ENLARGEMENT

Placement = int
"""An image's address, with whether it leads to another page or with a text near it, as a hash."""
SiteProfile = Collection[Placement]
"""The placements that many of a site's pages have."""

LEAST_REPEATS, _LEAST_SHARE = 3, 0.4
_NODES_AROUND = 12


def placements(snapshot: Snapshot) -> Iterator[Placement]:
    for picture in snapshot.pictures:
        if url := image_address(snapshot, picture):
            image = _hashed(url)
            yield _hashed(str(_leads_away(snapshot, picture.node)), image)
            start = max(picture.node - _NODES_AROUND, 0)
            near = snapshot.nodes[start : picture.node + _NODES_AROUND]
            yield from (_hashed(node.text, image) for node in near if node.text.strip())


def profile_of(counts: Mapping[Placement, int], pages: int) -> frozenset[Placement]:
    """From how many of so many pages have each placement."""
    least = max(LEAST_REPEATS, _LEAST_SHARE * pages)
    return frozenset(placement for placement, count in counts.items() if count >= least)


def boilerplate(
    snapshot: Snapshot, images: list[Image], captions: list[Candidate], site: SiteProfile
) -> set[Image]:
    """A photo that is a teaser on many pages is content where it has a caption of its own."""
    texts = {found.image: snapshot.nodes[found.passage.main.main].text for found in captions}
    hashed = {image: _hashed(image.url) for image in (images if site else ())}
    return {
        image
        for image, url in hashed.items()
        if _hashed(str(_leads_away(snapshot, image.node)), url) in site
        and (image not in texts or _hashed(texts[image], url) in site)
    }


def _hashed(text: str, after: int = 0) -> int:
    """The same in every process, unlike Python's own hash."""
    return zlib.crc32(text.strip().encode(errors="replace"), after)


def _leads_away(snapshot: Snapshot, node: int) -> bool:
    while node > 0 and snapshot.nodes[node].tag != "a":
        node = snapshot.nodes[node].parent
    return not ENLARGEMENT.search(snapshot.nodes[node].attributes.get("href", ""))
