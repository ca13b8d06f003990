"""What every model has: a pin, a conversion, and a folder that it is loaded from."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Protocol

from PIL import Image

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

    def load(self) -> None:
        """Now, and not each graph on its first use."""
        for path in self.folder.glob("*.onnx"):
            self.graph(path.stem)

    @classmethod
    def convert(cls, job: "Conversion") -> None:
        """Turn the downloaded files into those that are loaded."""
        raise NotImplementedError


class VisionLanguageModel(Protocol):
    def encode(self, image: Image.Image) -> Any:
        """The costly step, whose result serves any number of prompts."""

    def generate(self, image: Any, prompt: str, prefix: str, most_tokens: int) -> Iterator[str]:
        """The reply to a prompt about an encoded image, after its `prefix`: whole, as it grows."""
