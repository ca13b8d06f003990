"""The models that look at images, each loaded on first use, and what they have computed lately."""

import hashlib
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from cachetools import LRUCache
from threadpoolctl import ThreadpoolController

from cutline.arrays import Floats
from cutline.records import Depth
from cutline.runtime.dinov2 import DINOv2
from cutline.runtime.model import Model, VisionLanguageModel
from cutline.runtime.owlvit import OWLViT
from cutline.runtime.ppocr import PPOCR
from cutline.runtime.siglip import SigLIP
from cutline.runtime.smolvlm import SmolVLM
from cutline.runtime.store import ModelStore
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.classification import TypeClassifier
from cutline.vision.detection import Detector
from cutline.vision.scoring import LabelWeights
from cutline.vision.tagging import ListTagger, OpenTagger

# An image's results take up to 6 MB.
_IMAGES_HELD = 24


class VisionModels:
    def __init__(self, store: ModelStore, weights: LabelWeights | None = None) -> None:
        self._store, self._weights = store, weights or LabelWeights.shipped()
        self._results: LRUCache[bytes, dict[str, Any]] = LRUCache(_IMAGES_HELD)
        self.embed_text = lru_cache(2000)(self._embed_text)
        self.list_tagger = lru_cache(2)(lambda names: ListTagger(self.siglip, self._weights, names))
        self.types = TypeClassifier()

    def analyse(self, content: bytes) -> ImageAnalysis:
        results = self._results.setdefault(hashlib.sha256(content).digest(), {})
        return ImageAnalysis(content, self, results)

    def label_similarities(self, embedding: Floats) -> Floats:
        # Unlike `@`, this wakes none of NumPy's threads.
        return np.asarray(np.einsum("lw,w->l", self.tagger.vocabulary.embeddings, embedding))

    def load(self, depth: Depth) -> None:
        models: list[Model] = [self.siglip, self.dinov2, self.ocr]
        for model in models + ([self.detector.model, self._smolvlm] if depth == "full" else []):
            model.load()
        self.embed_text(self.tagger.vocabulary.labels[0].name)

    def forget(self) -> None:
        self._results.clear()

    @cached_property
    def siglip(self) -> SigLIP:
        return self._store.open(SigLIP)

    @cached_property
    def dinov2(self) -> DINOv2:
        return self._store.open(DINOv2)

    @cached_property
    def ocr(self) -> PPOCR:
        return self._store.open(PPOCR)

    @cached_property
    def detector(self) -> Detector:
        return Detector(self._store.open(OWLViT))

    @property
    def vlm(self) -> VisionLanguageModel:
        return self._smolvlm

    @cached_property
    def _smolvlm(self) -> SmolVLM:
        return self._store.open(SmolVLM)

    @cached_property
    def tagger(self) -> OpenTagger:
        return OpenTagger(self.siglip, self._weights)

    @cached_property
    def thread_pools(self) -> ThreadpoolController:
        return ThreadpoolController()

    def _embed_text(self, text: str) -> Floats:
        (embedding,) = self.siglip.embed_texts([text])
        return np.asarray(embedding)
