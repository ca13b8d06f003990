"""What type of image it is, which decides what else is worth looking for."""

from collections.abc import Callable
from math import log
from typing import cast

import numpy as np

from cutline.arrays import Floats
from cutline.records import ImageType
from cutline.vision.appearance import flatness
from cutline.vision.choices import chances, choose
from cutline.vision.decoding import Decoded

# Nearly all photos are plain ones, and the kinds of art shade into one another.
_SURE_OF_SUBTYPE = {"photo": 0.85, "illustration": 0.5}
_SURE_OF_GRAPHIC = 0.6
_SURE_OF_OTHER_SUBTYPE, _SURE_OF_SETTING = 0.65, 0.45


def type_of(embedding: Floats, decoded: Decoded, has_text: Callable[[], bool]) -> ImageType:
    by_look = chances("types", embedding)
    logits = {name: log(chance + 1e-12) for name, chance in by_look.items()}
    # A photo of a sign, a screen or a mural is still a photo; the grain of its pixels tells.
    logits["photo"] += float(np.interp(flatness(decoded.image), [0.05, 0.2, 0.5], [4, 0.5, -1]))
    # Squeezed into a square, a toolbar or a rule looks like a close-up of some surface.
    logits["photo"] -= 6 * (decoded.elongation > 8)
    best, depictions = max(logits, key=logits.__getitem__), ("photo", "illustration")
    # A lone thing on a white ground looks a little like every kind of graphic.
    if best not in (*depictions, "logo") and by_look[best] < _SURE_OF_GRAPHIC and not has_text():
        best = max(depictions, key=logits.__getitem__)
    return cast(ImageType, best)


def subtype_of(embedding: Floats, image_type: ImageType) -> str | None:
    """Such as "bar chart" or "engraving"."""
    least = _SURE_OF_SUBTYPE.get(image_type, _SURE_OF_OTHER_SUBTYPE)
    return choose(f"kind of {image_type}", embedding, least)


def setting_of(embedding: Floats) -> str | None:
    """Such as "on a beach"."""
    return choose("setting", embedding, _SURE_OF_SETTING)
