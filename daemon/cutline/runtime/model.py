"""What every model has: a pin, a conversion, and a folder that it is loaded from."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Protocol

from cutline.records import Depth
from cutline.runtime.sessions import Session

if TYPE_CHECKING:
    from collections.abc import Iterator

    from PIL import Image

    from cutline.runtime.conversion import Conversion


@dataclass(frozen=True)
class Pin:
    name: str
    origin: Literal["huggingface", "conda-forge", "pypi"]
    source: str
    revision: str
    files: str
    """A line for each: its SHA-256, its size and its name."""
    recipe: int = 1
    """Raise it when the conversion's output changes, and the model is fetched again."""
    depth: Depth = "facets"
    """The shallowest depth that needs it."""


class Model:
    PIN: ClassVar[Pin]

    def __init__(self, folder: Path, threads: int = 0) -> None:
        self.folder = folder
        self.graph = cache(lambda name: Session(folder / f"{name}.onnx", threads))

    def load(self) -> None:
        """Now, and not each graph on its first use."""
        for path in self.folder.glob("*.onnx"):
            self.graph(path.stem)

    @classmethod
    def convert(cls, job: "Conversion") -> None:
        """Turn the downloaded files into those that are loaded."""
        raise NotImplementedError


class VisionLanguageModel(Protocol):
    def encode(self, image: "Image.Image") -> Any:
        """The costly step, whose result serves any number of prompts."""

    def generate(self, image: Any, prompt: str, prefix: str, most_tokens: int) -> "Iterator[str]":
        """The reply to a prompt about an encoded image, after its `prefix`: whole, as it grows."""
