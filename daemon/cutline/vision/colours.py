"""Naming colours."""

import numpy as np
from PIL import Image

from cutline.arrays import Floats, Integers

# Where each hue ends, in degrees.
_HUES = dict(red=11, orange=42, yellow=63, green=172, blue=255, purple=305, pink=342)  # noqa: C408
NAMES = ("black", "grey", "white", "brown", "beige", *_HUES)
_LEAST_SHARE = 0.15
# What else the pixels of a thing may be named, in other light, when people call it this.
_AKIN = {
    "white": "grey beige", "black": "grey", "gray": "grey", "silver": "grey white",
    "brown": "beige orange", "tan": "beige brown", "beige": "brown", "orange": "brown",
    "gold": "yellow orange brown beige", "golden": "yellow orange brown beige",
    "blond": "yellow beige brown", "blonde": "yellow beige brown", "maroon": "red brown",
    "teal": "blue green", "turquoise": "blue green", "purple": "pink", "pink": "purple",
}  # fmt: skip
WORDS = frozenset([*NAMES, *_AKIN])


def akin(word: str) -> list[int]:
    """The positions in NAMES that bear one of WORDS out."""
    return [NAMES.index(name) for name in (word, *_AKIN.get(word, "").split()) if name in NAMES]


def name_pixels(pixels: Floats) -> Integers:
    """The position in NAMES of each pixel's colour."""
    hsv = np.asarray(Image.fromarray(pixels.astype(np.uint8)).convert("HSV"), np.float32) / 255
    hue, saturation, value = hsv[..., 0] * 360, hsv[..., 1], hsv[..., 2]
    hue_names = np.array([NAMES.index(name) for name in (*_HUES, "red")])
    by_hue = hue_names[np.searchsorted(list(_HUES.values()), hue)]
    is_warm = (hue >= 8) & (hue < 55)
    is_red = by_hue == NAMES.index("red")
    is_neutral = (saturation < 0.13) | (saturation * value < 0.07)
    rules = {
        "black": (value < 0.13) | (is_neutral & (value < 0.22)),
        "white": is_neutral & (value > 0.8),
        "grey": is_neutral,
        "beige": is_warm & (saturation < 0.4) & (value > 0.62),
        "brown": (is_warm & ((value < 0.68) | (saturation < 0.55) & (value < 0.85)))
        | (is_red & (saturation < 0.45) & (value < 0.6)),
        "pink": is_red & (saturation < 0.45),
        "green": (by_hue == NAMES.index("yellow")) & (value < 0.6),
    }
    return np.select(list(rules.values()), [NAMES.index(name) for name in rules], by_hue)


def dominant(named: Integers) -> list[tuple[str, float]]:
    """Up to three colours with their shares, the largest first."""
    shares = np.bincount(named.ravel(), minlength=len(NAMES)) / max(named.size, 1)
    largest = np.argsort(-shares)[:3]
    return [(NAMES[n], float(shares[n])) for n in largest if shares[n] >= _LEAST_SHARE]
