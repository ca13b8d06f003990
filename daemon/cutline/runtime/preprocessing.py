"""The preparation of input that several models share."""

from math import isqrt
from pathlib import Path

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from cutline.arrays import Floats
from cutline.runtime.sessions import Session

RGB = tuple[float, float, float]
_HALF = (0.5, 0.5, 0.5)


def resized(image: Image.Image, graph: Session) -> Image.Image:
    """As a square of the graph's size, so that nothing is cropped."""
    _, count, width = graph.input_shapes[0]
    return image.resize((isqrt(count * width // 3),) * 2, Image.Resampling.BICUBIC)


def patches(image: Image.Image, graph: Session, mean: RGB = _HALF, std: RGB = _HALF) -> Floats:
    """An RGB image as the flat, normalised patches that a graph takes."""
    _, count, width = shape = graph.input_shapes[0]
    grid, patch = isqrt(count), isqrt(width // 3)
    tiles = np.asarray(resized(image, graph)).reshape(grid, patch, grid, -1)
    flat = tiles.swapaxes(1, 2).reshape(shape).astype(np.float32)
    means, deviations = np.tile(np.array([mean, std], np.float32) * 255, patch**2)
    flat -= means
    flat /= deviations
    return flat


def load_tokenizer(folder: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.model._resize_cache(0)  # It would hold words where `forget` cannot reach them.
    return tokenizer
