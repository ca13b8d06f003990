"""The models that Cutline uses."""

from typing import get_args

from cutline.records import Depth
from cutline.runtime.dinov2 import DINOv2
from cutline.runtime.model import Model
from cutline.runtime.owlvit import OWLViT
from cutline.runtime.ppocr import PPOCR
from cutline.runtime.siglip import SigLIP
from cutline.runtime.smolvlm import SmolVLM
from cutline.runtime.spacy_english import SpacyEnglish
from cutline.runtime.wordnet import WordNet

MODELS: list[type[Model]] = [SigLIP, DINOv2, SpacyEnglish, WordNet, PPOCR, OWLViT, SmolVLM]


def needed(depth: Depth) -> list[type[Model]]:
    depths = get_args(Depth)
    return [model for model in MODELS if depths.index(model.DEPTH) <= depths.index(depth)]
