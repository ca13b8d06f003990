"""OWL-ViT, which gives each patch a box, and a vector to match with a text's."""

import shutil
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from cutline.arrays import Floats, unit
from cutline.runtime.model import Model
from cutline.runtime.preprocessing import patches
from cutline.runtime.transformer import Transformer

if TYPE_CHECKING:
    from cutline.runtime.conversion import Checkpoint, Conversion
    from cutline.runtime.graph import Graph

_VISION, _TEXT = "owlvit.vision_model", "owlvit.text_model"
_GRID = 18  # Fewer patches a side than in training, for speed.
_MEAN, _STD = (0.4815, 0.4578, 0.4082), (0.2686, 0.2613, 0.2758)
_QUERY_TOKENS = 14


class OWLViT(Model):
    NAME, ORIGIN, SOURCE = "owlvit", "huggingface", "google/owlvit-base-patch32"
    REVISION, DEPTH = "cbc355fb364588351c5d51c7f74465e8e7ec6f72", "full"
    FILES = """
        b5934e0d2933194b8a85f93674e577feaa1a1ba2dc1d143b2d5e5305ff7a9d7c 4418 config.json
        4dbe0399f0b7d7c8dddf1535a98769cc30743bebc877aea681998c8d984ce52b 612983940 model.safetensors
        e089ad92ba36837a0d31433e555c8f45fe601ab5c221d4f607ded32d9f7a4349 1059962 vocab.json
        9fd691f7c8039210e0fced15865466c65820d09b63988b0174bfe25de299051a 524619 merges.txt"""

    @classmethod
    def convert(cls, job: Conversion) -> None:
        for name in ("vocab.json", "merges.txt"):
            shutil.copy(job.downloads / name, job.target)
        job.add_graph("image", _image_graph, lambda: cls(job.target).boxes(job.photo)[0])
        job.add_graph("text", _text_graph, lambda: cls(job.target).query("a flag"), blockwise=True)

    def boxes(self, image: Image.Image) -> list[Floats]:
        """Vectors, offsets and (centre, size). A box's logit is `vectors @ query + offsets`."""
        graph = self.graph("image")
        return [result[0] for result in graph.run(patches(image, graph, _MEAN, _STD))]

    def query(self, text: str) -> Floats:
        start, end = map(self._tokenizer.token_to_id, ("<|startoftext|>", "<|endoftext|>"))
        ids = self._tokenizer.encode(text.lower()).ids[:_QUERY_TOKENS]
        return unit(self.graph("text").run(np.array([[start, *ids, end]], np.int64))[0][0])

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        paths = (str(self.folder / name) for name in ("vocab.json", "merges.txt"))
        pairs = models.BPE.from_file(*paths, end_of_word_suffix="</w>", cache_capacity=0)
        tokenizer = Tokenizer(pairs)
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
            [pre_tokenizers.Whitespace(), pre_tokenizers.ByteLevel(add_prefix_space=False)]
        )
        return tokenizer


def _image_graph(graph: Graph, weights: Checkpoint) -> None:
    tower = Transformer(graph, weights, weights.config["vision_config"])
    positions = weights[f"{_VISION}.embeddings.position_embedding.weight"]
    x = tower.patch_input(f"{_VISION}.embeddings.patch_embedding", _GRID**2)
    x = graph.op("Add", x, tower.resized_positions(positions[1:], _GRID))
    first = weights[f"{_VISION}.embeddings.class_embedding"] + positions[None, :1]
    x = tower.norm(graph.op("Concat", first, x, axis=1), f"{_VISION}.pre_layernorm")
    x = tower.norm(tower.encoder(x, f"{_VISION}.encoder.layers"), f"{_VISION}.post_layernorm")
    whole, parts = graph.ops(2, "Split", x, np.array([1, _GRID**2]), axis=1)
    x = tower.norm(graph.op("Mul", parts, whole), "layer_norm")

    scale = graph.op("Elu", tower.exact_linear(x, "class_head.logit_scale"))
    scale = graph.op("Add", scale, np.array(1, np.float32))
    vectors = graph.op("LpNormalization", tower.exact_linear(x, "class_head.dense0"))
    hidden = graph.op("FastGelu", tower.exact_linear(x, "box_head.dense0"))
    hidden = graph.op("FastGelu", tower.exact_linear(hidden, "box_head.dense1"))
    boxes = graph.op("Add", tower.exact_linear(hidden, "box_head.dense2"), _patch_boxes())
    vectors = graph.op("Mul", vectors, scale)
    offsets = graph.op("Mul", tower.exact_linear(x, "class_head.logit_shift"), scale)
    boxes = graph.op("Sigmoid", boxes)
    graph.save({"vectors": vectors, "offsets": offsets, "boxes": boxes})


def _text_graph(graph: Graph, weights: Checkpoint) -> None:
    tower = Transformer(graph, weights, weights.config["text_config"], causal=True)
    tokens = graph.input("tokens", [1, "length"], np.int64)
    length = graph.op("Shape", tokens, start=1)
    positions = weights[f"{_TEXT}.embeddings.position_embedding.weight"]
    x = graph.lookup(weights[f"{_TEXT}.embeddings.token_embedding.weight"], tokens)
    x = graph.op("Add", x, graph.op("Slice", positions, np.array([0]), length))
    x = tower.encoder(x, f"{_TEXT}.encoder.layers")
    last = tower.norm(graph.op("Gather", x, np.array(-1), axis=1), f"{_TEXT}.final_layer_norm")
    graph.save({"query": graph.linear(last, weights["owlvit.text_projection.weight"])})


def _patch_boxes() -> Floats:
    """The model predicts how a box (centre, size) differs from its own patch, in logits."""
    rows, columns = np.indices((_GRID, _GRID)).reshape(2, -1) + 1
    boxes = (np.column_stack([columns, rows, np.ones((_GRID**2, 2))]) / _GRID).clip(max=1 - 1e-4)
    return np.asarray(np.log(boxes / (1 - boxes)), np.float32)
