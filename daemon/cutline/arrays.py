"""The array types that the numeric code shares."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Integers = NDArray[np.intp]
Mask = NDArray[np.bool_]


def unit(vectors: Floats) -> Floats:
    """Scale each vector along the last axis to length 1."""
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)
