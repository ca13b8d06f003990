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
_SURE_OF_TYPE, _THUMBNAIL_SIDE = 0.6, 100
_SURE_OF_OTHER_SUBTYPE, _SURE_OF_SETTING = 0.65, 0.45


def type_of(embedding: Floats, decoded: Decoded, has_text: Callable[[], bool]) -> ImageType:
    by_look = chances("types", embedding)
    logits = {name: log(chance + 1e-12) for name, chance in by_look.items()}
    # Squeezed into a square, a toolbar or a rule looks like a close-up of some surface.
    is_strip, depictions = decoded.elongation > 8, ("photo", "illustration")
    if is_strip and has_text():
        return cast(ImageType, max(logits.keys() - depictions, key=logits.__getitem__))
    if by_look["illustration"] >= _SURE_OF_TYPE:  # A scan of a painting has grain too.
        return "illustration"
    # A photo of a sign or a screen is still a photo; the grain of its pixels tells.
    logits["photo"] += float(np.interp(flatness(decoded.image), [0.05, 0.2, 0.5], [4, 0.5, -1]))
    logits["photo"] -= 6 * is_strip
    best = max(logits, key=logits.__getitem__)
    # A lone thing on a white ground looks a little like every kind of graphic.
    is_thumbnail = best != "logo" and max(decoded.image.size) <= _THUMBNAIL_SIDE
    is_doubtful = (by_look[best] < _SURE_OF_TYPE or is_thumbnail) and not is_strip
    if best not in depictions and is_doubtful and not has_text():
        best = max(depictions, key=logits.__getitem__)
    return cast(ImageType, best)


def subtype_of(embedding: Floats, image_type: ImageType) -> str | None:
    """Such as "bar chart" or "engraving"."""
    least = _SURE_OF_SUBTYPE.get(image_type, _SURE_OF_OTHER_SUBTYPE)
    return choose(f"kind of {image_type}", embedding, least)


def setting_of(embedding: Floats) -> str | None:
    """Such as "on a beach"."""
    return choose("setting", embedding, _SURE_OF_SETTING)
