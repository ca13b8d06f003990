"""The engine, which owns the models and every cache. Use it from one thread at a time."""

import hashlib
from functools import cached_property
from typing import TYPE_CHECKING

from cachetools import LRUCache

from cutline import caches, folders
from cutline.page.article import main_text
from cutline.records import Depth, PageContext
from cutline.settings import Settings

# The stages are imported on first use, so that depth "captions" loads none of their libraries.
if TYPE_CHECKING:
    from cutline.arrays import Floats
    from cutline.language.english import English
    from cutline.language.parse import Topic
    from cutline.model_server.client import ModelServer
    from cutline.runtime.store import ModelStore
    from cutline.vision.analysis import ImageAnalysis
    from cutline.vision.models import VisionModels

_TOPICS_HELD = 64
_DESCRIPTION_BYTES_HELD = 8 << 20  # A few thousand images.


class Engine:
    def __init__(self, settings: Settings | None = None) -> None:
        self._settings = settings or Settings.from_environment()
        self._topics: LRUCache[bytes, Topic | None] = LRUCache(_TOPICS_HELD)
        self.finished: LRUCache[bytes, bytes] = LRUCache(_DESCRIPTION_BYTES_HELD, getsizeof=len)
        """Encoded descriptions, by a digest of all that they were made from."""
        self._server: ModelServer | None = None

    @cached_property
    def store(self) -> ModelStore:
        from cutline.runtime.store import ModelStore

        return ModelStore(self._settings)

    @cached_property
    def language(self) -> English:
        from cutline.language.english import English

        return English(self.store)

    @cached_property
    def term_weights(self) -> dict[str, float]:
        return folders.weights("term-weights", dict[str, float])

    def model_server(self) -> ModelServer | None:
        """Read anew each time, so that a running daemon follows the user's choice."""
        from cutline.model_server.choice import chosen
        from cutline.model_server.client import ModelServer

        choice = chosen()
        if choice != (self._server and self._server.choice):
            self._server = ModelServer(choice) if choice else None
        return self._server

    def analyse(self, content: bytes) -> ImageAnalysis:
        return self._vision.analyse(content)

    def embed_text(self, text: str) -> Floats:
        vector: Floats = self._vision.embed_text(text)
        return vector

    def label_similarities(self, embedding: Floats) -> Floats:
        """The cosine of an image's embedding with each label's."""
        return self._vision.label_similarities(embedding)

    def topic_of(self, page: PageContext) -> Topic | None:
        """None if the page's language is not understood."""
        key = hashlib.sha256(f"{page.language} {page.html}".encode(errors="replace")).digest()
        if key not in self._topics:
            self._topics[key] = self.language.topic_of(main_text(page.html), page.language)
        return self._topics[key]

    def revisions(self, depth: Depth) -> dict[str, str]:
        """Of the models that a depth uses."""
        if depth == "captions":
            return {}
        from cutline.runtime.catalog import needed

        return {model.SOURCE: model.REVISION for model in needed(depth)}

    def warm_up(self, depth: Depth) -> None:
        """Load the models now, so that the first image does not wait for them."""
        self.language.parse(["A cat on a mat."])
        self._vision.load(depth)

    def forget(self) -> None:
        """Drop all that is held of pages and images."""
        self._topics.clear()
        self.finished.clear()
        self._vision.forget()
        caches.clear_all()

    @cached_property
    def _vision(self) -> VisionModels:
        from cutline.vision.models import VisionModels

        return VisionModels(self.store)
