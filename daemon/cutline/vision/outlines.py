"""From cells of the grid to outlines that follow the image's edges."""

from itertools import product

import numpy as np
from contourpy import contour_generator
from scipy import ndimage

from cutline.arrays import Floats, Integers, Mask
from cutline.records import Ring
from cutline.runtime.dinov2 import GRID

_CELL = 6
SIDE = GRID * _CELL
"""Outlines are drawn on the image squeezed into a square of this many pixels a side."""

_COLOUR_SPREAD = 24.0
_DISTANCE_SPREAD = 1.2
_SMALLEST_RING = 0.003
_ISLAND_OF_PART, _ISLAND_OF_IMAGE = 0.15, 0.015
_TOLERANCE = 0.5


def by_cell(mask: Mask) -> Floats:
    """The share of each cell of the grid that a mask covers."""
    return np.asarray(mask.reshape(GRID, _CELL, GRID, _CELL).mean(axis=(1, 3)).ravel(), np.float32)


def memberships(parts: Floats, pixels: Floats) -> Floats:
    """How much each pixel belongs to each part: by the nearby cells of similar colour."""
    cells = pixels.reshape(GRID, _CELL, GRID, _CELL, 3).swapaxes(1, 2).reshape(GRID, GRID, -1, 3)
    shifts = list(product(range(3), repeat=2))

    def around(values: Floats) -> Floats:
        padded = np.pad(values, ((1, 1), (1, 1), (0, 0)), mode="edge")
        return np.stack([padded[y : y + GRID, x : x + GRID] for y, x in shifts], axis=2)

    colours = around(cells.mean(axis=2))
    unlikeness = (colours**2).sum(axis=3)[:, :, None] - 2 * cells @ colours.swapaxes(2, 3)
    inside = (np.array(list(product(range(_CELL), repeat=2))) + 0.5) / _CELL + 0.5
    distances = ((inside[:, None] - np.array(shifts)) ** 2).sum(axis=2).astype(np.float32)
    energy = unlikeness / (2 * _COLOUR_SPREAD**2) + distances / (2 * _DISTANCE_SPREAD**2)
    weights = np.exp(energy.min(axis=3, keepdims=True) - energy)
    votes = (weights / weights.sum(axis=3, keepdims=True)) @ around(parts.T.reshape(GRID, GRID, -1))
    by_pixel = votes.reshape(GRID, GRID, _CELL, _CELL, -1).transpose(4, 0, 2, 1, 3)
    maps = by_pixel.reshape(-1, SIDE, SIDE)
    return np.asarray(ndimage.uniform_filter(maps, (1, 3, 3)), np.float32)


def without_islands(owners: Integers) -> Integers:
    """A part's small pieces, away from its largest, go to whatever lies nearest to them."""
    is_island = np.zeros(owners.shape, bool)
    for part in np.unique(owners):
        pieces, _ = ndimage.label(owners == part)
        sizes = np.bincount(pieces.ravel())
        least = min(_ISLAND_OF_PART * sizes[1:].max(), _ISLAND_OF_IMAGE * owners.size)
        is_island |= (sizes < least)[pieces] & (pieces > 0)
    nearest = ndimage.distance_transform_edt(is_island, return_distances=False, return_indices=True)
    return np.asarray(owners[tuple(nearest)])


def outline(owners: Integers, part: int) -> list[Ring]:
    """The even-odd rings around a part's pixels, without specks."""
    rings = []
    for line in contour_generator(z=np.pad(owners == part, 1).astype(float)).lines(0.5):
        contour = np.asarray(line, np.float32)
        x, y = contour.T
        if abs(x[:-1] @ y[1:] - y[:-1] @ x[1:]) / 2 >= _SMALLEST_RING * SIDE**2:
            rings.append([(left, top) for left, top in _corners((contour - 0.5) / SIDE)])
    return rings


def _corners(contour: Floats) -> list[list[float]]:
    """A closed contour without its stair steps, and without the points on straight stretches."""
    points = contour[:-1]
    on_frame = (points <= 0) | (points >= 1)
    averaged = ndimage.uniform_filter1d(points, 5, axis=0, mode="wrap")
    smooth = np.where(on_frame, points, averaged)[::2]
    turn = np.abs(np.roll(smooth, 1, axis=0) + np.roll(smooth, -1, axis=0) - 2 * smooth).sum(axis=1)
    kept: list[list[float]] = smooth[turn * SIDE > _TOLERANCE / 10].clip(0, 1).round(3).tolist()
    return kept
