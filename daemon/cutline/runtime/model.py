"""What every model has: a pin, a conversion, and a folder that it is loaded from."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from re import Pattern
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from cutline.arrays import Floats
from cutline.records import Depth
from cutline.runtime.sessions import Session

if TYPE_CHECKING:
    from cutline.runtime.conversion import Conversion


class Model:
    NAME: ClassVar[str]
    ORIGIN: ClassVar[str]
    """One of huggingface, conda-forge and pypi."""
    SOURCE: ClassVar[str]
    REVISION: ClassVar[str]
    FILES: ClassVar[str]
    """The SHA-256, the size and the name of each."""
    RECIPE: ClassVar[int] = 1
    """Raise it when the conversion's output changes, and the model is fetched again."""
    DEPTH: ClassVar[Depth] = "facets"
    """The shallowest that needs it."""

    def __init__(self, folder: Path, threads: int = 0) -> None:
        self.folder = folder
        self.graph = cache(lambda name: Session(folder / f"{name}.onnx", threads))
        self._table = cache(lambda name: np.load(folder / f"{name}.npy", mmap_mode="r"))

    def look_up(self, table: str, rows: ArrayLike) -> Floats:
        """Rows of a table of token vectors. It stays on disk, since few of them are ever used."""
        picked = self._table(table)[rows]
        return np.asarray(picked["steps"] * picked["scale"], np.float32)

    def load(self) -> None:
        """Now, and not each graph on its first use."""
        for path in self.folder.glob("*.onnx"):
            self.graph(path.stem)

    @classmethod
    def convert(cls, job: Conversion) -> None:
        """Turn the downloaded files into those that are loaded."""
        raise NotImplementedError


class VisionLanguageModel(Protocol):
    def encode(self, image: Image.Image) -> Any:
        """The costly step, whose result serves any number of prompts."""

    def generate(
        self, image: Any, prompt: str, prefixes: Sequence[str], most_tokens: int, end: Pattern[str]
    ) -> list[str]:
        """For each prefix, the reply that starts with it, up to where `end` first matches."""

    def affirms(self, image: Any, question: str) -> float:
        """The log odds that its reply is yes and not no."""
