"""SigLIP and DINOv2: from pixels and words to vectors."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from cutline.arrays import Floats, unit
from cutline.runtime import store
from cutline.runtime.inputs import DINOV2_INPUT, SIGLIP_INPUT, TextInput
from cutline.runtime.sessions import Session

GRID = DINOV2_INPUT.grid
"""Parts of an image are given as weights on a grid of this many cells a side."""

_PROMPTS = ("a photo of a {}", "a photo of {}", "a close-up photo of the {}")


@dataclass(frozen=True)
class Encoding:
    whole: Floats
    """SigLIP's embedding of the image, of length 1."""
    values: Floats
    """What SigLIP would pool into an embedding, for each of its own patches."""
    tokens: Floats
    """DINOv2's token for each cell of the grid."""


class Encoders:
    def __init__(self) -> None:
        self._siglip = store.ensure("siglip")
        self._image = Session(self._siglip / "image.onnx")
        self._regions = Session(self._siglip / "regions.onnx")
        self._dinov2 = Session(store.ensure("dinov2") / "image.onnx")
        self._to_grid = _resampling(SIGLIP_INPUT.grid, GRID)

    def embed(self, image: Image.Image) -> tuple[Floats, Floats]:
        """The image's embedding, and SigLIP's values on its own grid."""
        embedding, values = self._image.run(SIGLIP_INPUT.patches(image))
        return unit(embedding[0, 0]), values[0]

    def encode(self, image: Image.Image, embedded: tuple[Floats, Floats] | None = None) -> Encoding:
        """Give `embedded` if `embed` has been called already."""
        whole, values = embedded or self.embed(image)
        (tokens,) = self._dinov2.run(DINOV2_INPUT.patches(image))
        return Encoding(whole, values, tokens[0, 1:])

    def pool(self, encoding: Encoding, parts: Floats) -> tuple[Floats, Floats]:
        """SigLIP's and DINOv2's vectors for each part of an image."""
        shares = parts / parts.sum(axis=1, keepdims=True)
        (pooled,) = self._regions.run((shares @ self._to_grid @ encoding.values)[None])
        return unit(pooled[0]), unit(shares @ encoding.tokens)

    def embed_texts(self, texts: list[str]) -> Floats:
        reader, session = self._text_tower
        batches = (texts[start : start + 8] for start in range(0, len(texts), 8))
        return unit(np.concatenate([session.run(reader.tokens(batch))[0] for batch in batches]))

    def embed_labels(self, labels: list[str]) -> Floats:
        prompts = [prompt.format(label) for label in labels for prompt in _PROMPTS]
        return unit(self.embed_texts(prompts).reshape(len(labels), len(_PROMPTS), -1).sum(axis=1))

    @cached_property
    def _text_tower(self) -> tuple[TextInput, Session]:
        return TextInput(self._siglip / "tokenizer.json"), Session(self._siglip / "text.onnx")


def _resampling(source: int, target: int) -> Floats:
    """The matrix that takes the cells of one square grid to those of another, by shared area."""
    fine = np.arange(source * target)
    overlap = np.zeros((target, source), np.float32)
    np.add.at(overlap, (fine // source, fine // target), 1 / source)
    return np.asarray(np.kron(overlap, overlap), np.float32)
