"""The perceptual facet: colour, light, sharpness, texture and shape, in plain words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from PIL import Image
from scipy import ndimage

from cutline.arrays import Floats, Integers, Mask
from cutline.vision import colours
from cutline.vision.decoding import Decoded
from cutline.vision.outlines import SIDE

Quality = tuple[str, float]
"""A word and its weight."""

_GRAIN_SIDE = 192
_MOST_COLOURS = 4
_SAME_COLOUR, _MOST_OF_THE_FRAME = 3, 0.8


def flatness(image: Image.Image) -> float:
    """The share of pixels that are all but equal to the next one across and down."""
    grey = np.asarray(image.convert("L"), np.int16)
    if min(grey.shape) < 2:
        return 1.0
    corner = grey[:-1, :-1]
    return float(((corner == grey[1:, :-1]) & (corner == grey[:-1, 1:])).mean())


@dataclass(frozen=True)
class ColourMap:
    """The image as a small square, with each pixel's colour named."""

    pixels: Floats
    names: Integers
    foreground: Mask

    @classmethod
    def of(cls, decoded: Decoded, square: Image.Image) -> Self:
        pixels = np.asarray(square.resize((SIDE, SIDE), Image.Resampling.BOX), np.float32)
        return cls(pixels, colours.name_pixels(pixels), ~_backdrop(decoded, pixels))

    def within(self, part: Mask) -> Integers:
        return self.names[part & self.foreground]

    def share_of(self, colour: str, box: tuple[float, float, float, float] = (0, 0, 1, 1)) -> float:
        """How much of a box one might call this colour."""
        left, top, width, height = (round(fraction * SIDE) for fraction in box)
        inside = self.names[top : top + height + 1, left : left + width + 1]
        return float(np.isin(inside, colours.akin(colour)).mean()) if inside.size else 0.0

    def palette(self, of_subject: list[Quality]) -> list[Quality]:
        """The subject's colours weigh more than the others, however little of the picture it is."""
        pixels = self.pixels[self.foreground]
        # A white shoe on a white ground is no black-and-white photo.
        is_cut_out = bool(of_subject) and not self.foreground.all()
        if (
            len(pixels)
            and not is_cut_out
            and np.ptp(pixels, axis=-1).max() < 14
            and np.ptp(pixels) > 100
        ):
            return [("black and white", 0.9)]
        shares = dict(colours.dominant(self.names[self.foreground]))
        weights = {name: part / 2 for name, part in shares.items()} if of_subject else shares
        weights = weights | {name: (1 + part) / 2 for name, part in of_subject}
        found = sorted(weights.items(), key=lambda pair: -pair[1])[:_MOST_COLOURS]
        return [(f"mostly {n}" if shares.get(n, 0) > 0.5 else n, round(x, 2)) for n, x in found]


def light_and_texture(image: Image.Image) -> list[Quality]:
    """For photos only: a chart is not "bright" for being on white."""
    if min(image.size) < _GRAIN_SIDE / 2:
        return []
    small = image.convert("L").resize((_GRAIN_SIDE, _GRAIN_SIDE), Image.Resampling.BOX)
    grey = np.asarray(small, np.float32)
    down, across = np.diff(grey, axis=0)[:, 1:], np.diff(grey, axis=1)[1:]
    steps = np.sqrt(across**2 + down**2)
    energy = float((steps**2).sum()) + 1
    # 1 where all edges run the same way, 0 where they run every way.
    alignment = np.hypot((across**2 - down**2).sum(), 2 * (across * down).sum()) / energy
    busy = float((steps > 10).mean())
    dim, light = np.percentile(grey[::2, ::2], [15, 85])
    qualities = {
        "dark": light < 70,
        "bright": dim > 170,
        "blurry": (steps > 0.17 * np.ptp(grey)).mean() < 0.002 and np.ptp(grey) > 80,
        "striped": alignment > 0.65 and busy > 0.3,
        "finely textured": alignment <= 0.65 and busy > 0.75,
        "smooth": busy < 0.01 and np.ptp(grey) <= 80,
    }
    return [(word, 0.5) for word, holds in qualities.items() if holds]


def framing(subject: Mask, aspect: float) -> list[Quality]:
    """From the subject's pixels, in an image that is `aspect` times as wide as high."""
    if subject.mean() > 0.6:
        return [("close-up", 0.5)]
    rows, columns = np.nonzero(subject)
    is_cut = subject[[0, -1]].any() or subject[:, [0, -1]].any()
    if is_cut or subject.mean() < 0.05:
        return []
    narrow, wide = np.linalg.eigvalsh(np.cov(columns * aspect, rows))
    # The area over that of the ellipse with the same covariance: 1 for an ellipse.
    fullness = subject.sum() * aspect / (4 * np.pi * np.sqrt(narrow * wide))
    if fullness > 0.99 and wide < 1.3 * narrow:
        return [("round subject", 0.3)]
    return [("elongated subject", 0.3)] if fullness > 0.8 and wide > 12 * narrow else []


def _backdrop(decoded: Decoded, pixels: Floats) -> Mask:
    """The pixels that show nothing: transparent ones, or a plain ground all around."""
    if decoded.opacity is not None:
        clear = np.asarray(decoded.opacity.resize(pixels.shape[1::-1], Image.Resampling.BOX)) < 32
        if clear.any():
            return clear
    frame = np.pad(np.zeros(np.subtract(pixels.shape[:2], 2), bool), 1, constant_values=True)
    colour = np.median(pixels[frame], axis=0)
    plain = np.abs(pixels - colour).max(axis=2) <= _SAME_COLOUR
    # A coloured ground may be a clear sky, so only a grey one counts.
    if plain[frame].mean() < _MOST_OF_THE_FRAME or np.ptp(colour) > 12:
        return np.zeros(plain.shape, bool)
    components, _ = ndimage.label(plain)
    return np.isin(components, components[frame & plain])
