"""Running SmolVLM: an image is read once, and any number of prompts go on from there."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from cutline.arrays import Floats
from cutline.runtime.inputs import SMOLVLM_INPUT, load_tokenizer
from cutline.runtime.sessions import Session

LAYERS, MEMORY_HEADS = 30, 3
MOST_TOKENS = 512

Memory = list[Floats]
"""Each layer's keys and values for the tokens that have been read."""

NO_MEMORY: Memory = [np.zeros((1, MEMORY_HEADS, 0, 64), np.float32)] * (2 * LAYERS)

_MOST_PROMPT_TOKENS = 300
_IMAGE_MARK, _END_OF_TURN = "<fake_token_around_image>", "<end_of_utterance>"


def decoder_inputs(tokens: Floats, memory: Memory) -> list[NDArray[Any]]:
    total = memory[0].shape[2] + tokens.shape[1]
    return [tokens, np.array([total - 1], np.int32), np.array(total, np.int32), *memory]


class Generator:
    def __init__(self, folder: Path) -> None:
        self._image, self._words, self._decoder = (
            Session(folder / f"{part}.onnx") for part in ("image", "words", "decoder")
        )
        self._tokenizer = load_tokenizer(folder / "tokenizer.json")
        self._before_image = self._ids(f"<|im_start|>User:{_IMAGE_MARK}<global-img>")
        self._after_image = self._ids(_IMAGE_MARK)
        self._after_prompt = self._ids(f"{_END_OF_TURN}\nAssistant:")
        self._ends = self._ids(f"{_END_OF_TURN}<|im_end|><|endoftext|>")
        # From here on, such marks in a user's question are plain text.
        self._tokenizer.encode_special_tokens = True

    def read(self, image: Image.Image) -> Memory:
        (seen,) = self._image.run(SMOLVLM_INPUT.patches(image))
        tokens = np.hstack([self._vectors(self._before_image), seen])
        return self._decoder.run(*decoder_inputs(tokens, NO_MEMORY))[1:]

    def reply(self, memory: Memory, prompt: str, opening: str, most_tokens: int) -> Iterator[str]:
        """The likeliest reply after its `opening`, whole so far, once for each token."""
        asked = self._ids(prompt)[:_MOST_PROMPT_TOKENS]
        unread = [*self._after_image, *asked, *self._after_prompt, *self._ids(opening)]
        written: list[int] = []
        for _ in range(most_tokens):
            logits, *memory = self._decoder.run(*decoder_inputs(self._vectors(unread), memory))
            unread = [int(logits.argmax())]
            if unread[0] in self._ends:
                return
            written += unread
            yield self._tokenizer.decode(written).strip()

    def _ids(self, text: str) -> list[int]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _vectors(self, ids: list[int]) -> Floats:
        return self._words.run(np.array([ids], np.int64))[0]
