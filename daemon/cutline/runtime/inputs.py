"""How each model wants its input."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from cutline.arrays import Floats

# SigLIP reads its embedding off the last position, so it needs the length that it was trained on.
TEXT_TOKENS = 64
# The end mark doubles as the padding.
_END_OF_TEXT = 1
QUERY_TOKENS = 16


@dataclass(frozen=True)
class ImageInput:
    grid: int
    patch: int
    mean: tuple[float, float, float]
    deviation: tuple[float, float, float]

    @property
    def shape(self) -> tuple[int, int]:
        return self.grid**2, self.patch**2 * 3

    def squeezed(self, image: Image.Image) -> Image.Image:
        """The image as a square of the model's size, so that nothing is cropped."""
        side = self.grid * self.patch
        return image.resize((side, side), Image.Resampling.BICUBIC)

    def patches(self, image: Image.Image) -> Floats:
        """An RGB image as flat, normalised patches."""
        tiles = np.asarray(self.squeezed(image)).reshape(self.grid, self.patch, self.grid, -1)
        flat = tiles.swapaxes(1, 2).reshape(1, *self.shape).astype(np.float32)
        mean, deviation = np.tile(
            np.array([self.mean, self.deviation], np.float32) * 255, self.patch**2
        )
        flat -= mean
        flat /= deviation
        return flat


SIGLIP_INPUT = ImageInput(14, 16, mean=(0.5, 0.5, 0.5), deviation=(0.5, 0.5, 0.5))
DINOV2_INPUT = ImageInput(16, 14, mean=(0.485, 0.456, 0.406), deviation=(0.229, 0.224, 0.225))
OWLVIT_INPUT = ImageInput(18, 32, mean=(0.4815, 0.4578, 0.4082), deviation=(0.2686, 0.2613, 0.2758))
SMOLVLM_INPUT = ImageInput(32, 16, mean=(0.5, 0.5, 0.5), deviation=(0.5, 0.5, 0.5))


def load_tokenizer(path: Path) -> Tokenizer:
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.model._resize_cache(0)  # It would hold words where `forget` cannot reach them.
    return tokenizer


class TextInput:
    def __init__(self, tokenizer_file: Path) -> None:
        self._tokenizer = load_tokenizer(tokenizer_file)

    def tokens(self, texts: list[str]) -> NDArray[np.int64]:
        rows = np.full((len(texts), TEXT_TOKENS), _END_OF_TEXT, np.int64)
        for row, text in zip(rows, texts, strict=True):
            ids = self._tokenizer.encode(text).ids[: TEXT_TOKENS - 1]
            row[: len(ids)] = ids
        return rows


class QueryInput:
    """OWL-ViT's text: CLIP's byte-pair tokens between a start mark and an end mark."""

    def __init__(self, folder: Path) -> None:
        pairs = models.BPE.from_file(
            str(folder / "vocab.json"),
            str(folder / "merges.txt"),
            end_of_word_suffix="</w>",
            cache_capacity=0,
        )
        self._tokenizer = Tokenizer(pairs)
        self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Whitespace(), pre_tokenizers.ByteLevel(add_prefix_space=False)]
        )

    def tokens(self, text: str) -> NDArray[np.int64]:
        start, end = map(self._tokenizer.token_to_id, ("<|startoftext|>", "<|endoftext|>"))
        ids = self._tokenizer.encode(text.lower()).ids[: QUERY_TOKENS - 2]
        return np.array([[start, *ids, end]], np.int64)
