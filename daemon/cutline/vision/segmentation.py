"""Dividing an image's grid of cells into parts, by clustering DINOv2's tokens."""

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from cutline.arrays import Floats, unit
from cutline.runtime.dinov2 import GRID

# Clusters further apart than this stay apart, so a busy image gets more segments than a plain one.
_SEGMENT_DISTANCE = 3.7
_DETAILS = 40


def divide(tokens: Floats) -> tuple[Floats, Floats]:
    """Two divisions, as one row of cell weights a part: segments, and details for small things."""
    directions = unit(tokens)
    distances = np.sqrt(np.maximum(2 - 2 * directions @ directions.T, 0))
    tree = hierarchy.linkage(squareform(distances, checks=False), "ward")
    segments = hierarchy.fcluster(tree, _SEGMENT_DISTANCE, "distance")
    details = hierarchy.fcluster(tree, _DETAILS, "maxclust")
    coarse, fine = (np.float32(np.unique(cut)[:, None] == cut) for cut in (segments, details))
    return np.asarray(coarse), np.asarray(fine)


def contacts(parts: Floats) -> tuple[Floats, Floats]:
    """How many cell edges each part shares with each other: lying above it, and left of it."""
    cells = parts.reshape(-1, GRID, GRID)
    others = np.float32(1) - np.eye(len(parts), dtype=np.float32)
    above = np.einsum("ayx,byx->ab", cells[:, :-1], cells[:, 1:]) * others
    left = np.einsum("ayx,byx->ab", cells[:, :, :-1], cells[:, :, 1:]) * others
    return above, left
