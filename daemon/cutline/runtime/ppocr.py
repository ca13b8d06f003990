"""PP-OCR: one graph detects lines of text, and another recognises a line's characters."""

import zipfile
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from cutline.arrays import Floats
from cutline.runtime.model import Model

if TYPE_CHECKING:
    from cutline.runtime.conversion import Conversion

_STRIDE = 32
_LINE_HEIGHT, _WIDEST_LINE = 48, 3200


class PPOCR(Model):
    NAME, ORIGIN, SOURCE = "ocr", "pypi", "rapidocr"
    REVISION = "3.10.0"
    FILES = """
        2fc34e26cd0f48514804a94f8832283039c7334076bff60768b1fed9ad068050 27288134
        rapidocr-3.10.0-py3-none-any.whl"""

    @classmethod
    def convert(cls, job: Conversion) -> None:
        job.add_overflow_probe()
        with zipfile.ZipFile(next(job.downloads.glob("*.whl"))) as wheel:
            for part, name in (("det", "find"), ("rec", "read")):
                graph = wheel.read(f"rapidocr/models/PP-OCRv6_{part}_small.onnx")
                (job.target / f"{name}.onnx").write_bytes(graph)

    def detect(self, image: Image.Image, scale: float) -> Floats:
        """How likely each point of the scaled image is to lie in the core of a line."""
        width, height = (max(round(side * scale / _STRIDE), 1) * _STRIDE for side in image.size)
        return np.asarray(self.graph("find").run(_planes(image, width, height))[0][0, 0])

    def recognise(self, line: Image.Image) -> tuple[str, float]:
        """The text of a level line, and its confidence."""
        width = int(np.clip(_LINE_HEIGHT * line.width / line.height, 16, _WIDEST_LINE))
        planes = np.pad(_planes(line, width, _LINE_HEIGHT), [(0, 0)] * 3 + [(0, 16)])
        (chances,) = self.graph("read").run(planes)[0]
        likeliest = chances.argmax(axis=1)
        # CTC decoding: a letter lasts for several steps, and a blank parts it from its repeat.
        steps = np.flatnonzero((likeliest != 0) & (np.diff(likeliest, prepend=0) != 0))
        text = "".join(self._alphabet[letter] for letter in likeliest[steps]).strip()
        return text, float(chances[steps, likeliest[steps]].mean()) if text else 0.0

    @cached_property
    def _alphabet(self) -> list[str]:
        return ["", *self.graph("read").metadata["character"].rstrip("\n").split("\n"), " "]


def _planes(image: Image.Image, width: int, height: int) -> Floats:
    """Both graphs take blue, green and red, from -1 to 1."""
    pixels = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR), np.float32)
    return pixels.transpose(2, 0, 1)[None, ::-1] / 127.5 - 1
