"""The models that look at images, each loaded on first use, and what they have computed lately."""

import hashlib
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from cachetools import LRUCache
from threadpoolctl import ThreadpoolController

from cutline.arrays import Floats
from cutline.records import Depth
from cutline.runtime.catalog import needed
from cutline.runtime.model import VisionLanguageModel
from cutline.runtime.owlvit import OWLViT
from cutline.runtime.siglip import SigLIP
from cutline.runtime.smolvlm import SmolVLM
from cutline.runtime.store import ModelStore
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.detection import Detector
from cutline.vision.scoring import LabelWeights
from cutline.vision.tagging import ListTagger, OpenTagger

# An image's results take up to 8 MB.
_IMAGES_HELD = 24


class VisionModels:
    def __init__(self, store: ModelStore, weights: LabelWeights | None = None) -> None:
        self.open, self._weights = store.open, weights or LabelWeights.shipped()
        self._results: LRUCache[bytes, dict[str, Any]] = LRUCache(_IMAGES_HELD)
        self.embed_text = lru_cache(2000)(lambda text: self.siglip.embed_texts([text])[0])
        self.list_tagger = lru_cache(2)(lambda names: ListTagger(self.siglip, self._weights, names))
        self.thread_pools = ThreadpoolController()

    def analyse(self, content: bytes) -> ImageAnalysis:
        results = self._results.setdefault(hashlib.sha256(content).digest(), {})
        return ImageAnalysis(content, self, results)

    def label_similarities(self, embedding: Floats) -> Floats:
        # Unlike `@`, this wakes none of NumPy's threads.
        return np.asarray(np.einsum("lw,w->l", self.tagger.vocabulary.embeddings, embedding))

    def load(self, depth: Depth) -> None:
        for model in needed(depth):
            self.open(model).load()
        self.label_similarities(self.embed_text("a cat"))

    def forget(self) -> None:
        self._results.clear()

    @property
    def siglip(self) -> SigLIP:
        return self.open(SigLIP)

    @cached_property
    def detector(self) -> Detector:
        return Detector(self.open(OWLViT))

    @property
    def vlm(self) -> VisionLanguageModel:
        return self.open(SmolVLM)

    @cached_property
    def tagger(self) -> OpenTagger:
        return OpenTagger(self.siglip, self._weights)
