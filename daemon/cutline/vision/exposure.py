"""One image in front of the models, and what they made of it the last time."""

import hashlib
from dataclasses import dataclass
from functools import cached_property, lru_cache

from PIL import Image

from cutline.arrays import Floats
from cutline.errors import UnreadableImageError
from cutline.runtime.generation import Memory
from cutline.runtime.inputs import SIGLIP_INPUT
from cutline.vision.decoding import DETAILED_SIDE, WORKING_SIDE, Decoded, decode
from cutline.vision.detection import Proposals
from cutline.vision.encoders import Encoding
from cutline.vision.reading_order import TextLine


@dataclass
class Impressions:
    """The costly results, which depend on the pixels alone. Up to 5 MB."""

    embedded: tuple[Floats, Floats] | None = None
    encoding: Encoding | None = None
    lines: list[TextLine] | None = None
    proposals: Proposals | None = None
    memory: Memory | None = None


@lru_cache(maxsize=24)
def impressions_of(fingerprint: bytes) -> Impressions:
    return Impressions()


class Exposure:
    """Raises UnreadableImageError."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.decoded: Decoded = decode(content)
        self.impressions = impressions_of(hashlib.sha256(content).digest())

    @cached_property
    def square(self) -> Image.Image:
        """At the size that SigLIP and DINOv2 both take."""
        return SIGLIP_INPUT.squeezed(self.decoded.image)

    @cached_property
    def detailed(self) -> Image.Image:
        if max(self.decoded.image.size) < WORKING_SIDE:
            return self.decoded.image
        try:
            return decode(self._content, DETAILED_SIDE).image
        except UnreadableImageError:  # A drawing can be too slow at this size alone.
            return self.decoded.image
