"""What type of image it is, which decides what else is worth looking for."""

from typing import cast

import numpy as np

from cutline.arrays import Floats
from cutline.records import ImageType
from cutline.runtime.siglip import SigLIP
from cutline.vision.appearance import flatness
from cutline.vision.decoding import Decoded
from cutline.vision.vocabulary import shipped_prompts


class TypeClassifier:
    def __init__(self) -> None:
        self._prompts = shipped_prompts("types")

    def classify(self, embedding: Floats, decoded: Decoded) -> ImageType:
        scaled = SigLIP.LOGIT_SCALE * embedding
        logits = {
            name: np.logaddexp.reduce(texts @ scaled) for name, texts in self._prompts.items()
        }
        # A photo of a sign, a screen or a mural is still a photo; the grain of its pixels tells.
        logits["photo"] += float(np.interp(flatness(decoded.image), [0.05, 0.2, 0.5], [4, 0.5, -1]))
        # Squeezed into a square, a toolbar or a rule looks like a close-up of some surface.
        logits["photo"] -= 6 * (decoded.elongation > 8)
        return cast(ImageType, max(logits, key=logits.__getitem__))
