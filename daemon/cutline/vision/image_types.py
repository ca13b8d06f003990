"""What type of image it is, which decides what else is worth looking for."""

from typing import cast

import numpy as np

from cutline.arrays import Floats
from cutline.records import ImageType
from cutline.vision.labelling import SHARPNESS
from cutline.vision.vocabulary import shipped_prompts


class TypeJudge:
    def __init__(self) -> None:
        self._prompts = shipped_prompts("types")

    def judge(self, whole: Floats, flatness: float, elongation: float) -> ImageType:
        """`flatness` is the share of pixels that equal their neighbours, as they do in graphics."""
        logits = {
            name: np.logaddexp.reduce(SHARPNESS * (prompts @ whole))
            for name, prompts in self._prompts.items()
        }
        # A photo of a sign, a screen or a mural is still a photo; the grain of its pixels tells.
        logits["photo"] += float(np.interp(flatness, [0.05, 0.2, 0.5], [4, 0.5, -1]))
        # Squeezed into a square, a toolbar or a rule looks like a close-up of some surface.
        logits["photo"] -= 6 * (elongation > 8)
        return cast(ImageType, max(logits, key=logits.__getitem__))
