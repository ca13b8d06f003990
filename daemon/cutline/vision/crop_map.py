"""Embeddings for the parts of an image, at the price of one pass over the whole.

SigLIP's patches leak into one another: the sky around an aeroplane reads as "aeroplane". DINOv2's
stay local but know no words. So a linear map, fitted on crops, predicts from both what SigLIP would
have made of the part had it been cut out, and the whole image is then partly taken away again.
"""

from dataclasses import dataclass

import numpy as np

from cutline import folders
from cutline.arrays import Floats, unit


@dataclass(frozen=True)
class CropMap:
    part_weight: Floats
    whole_weight: Floats
    from_tokens: Floats
    offset: Floats

    @classmethod
    def shipped(cls) -> CropMap:
        with np.load(folders.table("crop-map.npz")) as arrays:
            return cls(**{name: array.astype(np.float32) for name, array in arrays.items()})

    def predict(self, parts: Floats, tokens: Floats, whole: Floats) -> Floats:
        mixed = self.part_weight * parts + self.whole_weight * whole
        return unit(mixed + tokens @ self.from_tokens + self.offset)
