"""The part of an image that shows nothing: transparency, or a plain ground all around."""

import numpy as np
from PIL import Image
from scipy import ndimage

from cutline.arrays import Floats, Mask
from cutline.vision.decoding import Decoded

_SAME_COLOUR = 3
_MOST_OF_THE_FRAME = 0.8


def backdrop(decoded: Decoded, pixels: Floats) -> Mask:
    """`pixels` are the image at the size that the mask is wanted in."""
    if decoded.opacity is not None:
        clear = np.asarray(decoded.opacity.resize(pixels.shape[1::-1], Image.Resampling.BOX)) < 32
        if clear.any():
            return clear
    frame = np.pad(np.zeros(np.subtract(pixels.shape[:2], 2), bool), 1, constant_values=True)
    colour = np.median(pixels[frame], axis=0)
    plain = np.abs(pixels - colour).max(axis=2) <= _SAME_COLOUR
    # A clear sky is plain too, but it is worth a word.
    if plain[frame].mean() < _MOST_OF_THE_FRAME or np.ptp(colour) > 12:
        return np.zeros(plain.shape, bool)
    components, _ = ndimage.label(plain)
    return np.isin(components, components[frame & plain])
