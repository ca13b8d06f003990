"""One image, and what each model makes of it. Nothing is computed before it is asked for."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cached_property
from re import Pattern
from typing import TYPE_CHECKING, Any, cast

from PIL import Image

from cutline.arrays import Floats
from cutline.errors import UnreadableImageError
from cutline.records import ImageType
from cutline.runtime.dinov2 import DINOv2
from cutline.runtime.ppocr import PPOCR
from cutline.vision import ocr
from cutline.vision.classification import subtype_of, type_of
from cutline.vision.decoding import DETAILED_SIDE, WORKING_SIDE, Decoded, decode
from cutline.vision.detection import Proposals
from cutline.vision.reading_order import TextLine
from cutline.vision.scoring import Features

if TYPE_CHECKING:
    from cutline.vision.models import VisionModels


class ImageAnalysis:
    """Everything here raises UnreadableImageError for bytes that are no image.

    `results` holds what depends on the pixels alone, by model, and outlives this object.
    """

    def __init__(self, content: bytes, models: VisionModels, results: dict[str, Any]) -> None:
        self.models, self._content, self._results = models, content, results

    @property
    def decoded(self) -> Decoded:
        if isinstance(outcome := self._once("decoder", self._decoded_or_problem), str):
            raise UnreadableImageError(outcome)
        return outcome

    @cached_property
    def square(self) -> Image.Image:
        return self.models.siglip.resized(self.decoded.image)

    @cached_property
    def detailed(self) -> Image.Image:
        """Large enough for small print and small things."""
        if max(self.decoded.image.size) >= WORKING_SIDE:
            with suppress(UnreadableImageError):  # A drawing can be too slow at this size alone.
                return decode(self._content, DETAILED_SIDE).image
        return self.decoded.image

    @cached_property
    def type(self) -> ImageType:
        if self.decoded.is_blank:
            return "blank"
        return type_of(self.embedding, self.decoded, lambda: bool(self.lines))

    @property
    def subtype(self) -> str | None:
        return None if self.type == "blank" else subtype_of(self.embedding, self.type)

    @property
    def embedding(self) -> Floats:
        return self._siglip[0]

    def similarity(self, text: str) -> float:
        """The cosine between a text and the whole image."""
        return float(self.models.embed_text(text) @ self.embedding)

    @property
    def features(self) -> Features:
        tokens = self._once("dinov2", lambda: self.models.open(DINOv2).patch_features(self.square))
        return Features(*self._siglip, tokens)

    @property
    def has_text(self) -> bool:
        return self._once("has text", lambda: ocr.has_text(self.models.open(PPOCR), self.detailed))

    @property
    def lines(self) -> list[TextLine]:
        return self._once("ocr", lambda: ocr.read_lines(self.models.open(PPOCR), self.detailed))

    @property
    def proposals(self) -> Proposals:
        return self._once("detector", lambda: self.models.detector.propose(self.detailed))

    def generate(
        self, prompt: str, prefixes: Sequence[str], most_tokens: int, end: Pattern[str]
    ) -> list[str]:
        return self.models.vlm.generate(self.encode(), prompt, prefixes, most_tokens, end)

    def affirms(self, question: str) -> float:
        return self.models.vlm.affirms(self.encode(), question)

    def encode(self) -> object:
        """The costly step that all prompts share."""
        return self._once("vlm", lambda: self.models.vlm.encode(self.detailed))

    @property
    def _siglip(self) -> tuple[Floats, Floats]:
        return self._once("siglip", lambda: self.models.siglip.embed_image(self.square))

    def _decoded_or_problem(self) -> Decoded | str:
        """A failure is held too: it can be slow, and a page may show one image many times."""
        try:
            return decode(self._content)
        except UnreadableImageError as error:
            return str(error)

    def _once[Result](self, model: str, compute: Callable[[], Result]) -> Result:
        if model not in self._results:
            self._results[model] = compute()
        return cast(Result, self._results[model])
