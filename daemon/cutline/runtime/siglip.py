"""SigLIP, which embeds images and texts in one space."""

import shutil
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from cutline.arrays import Floats, unit
from cutline.runtime.model import Model
from cutline.runtime.preprocessing import load_tokenizer, patches, resized
from cutline.runtime.transformer import Transformer

if TYPE_CHECKING:
    from cutline.runtime.conversion import Checkpoint, Conversion
    from cutline.runtime.graph import Graph

_POOLING = "vision_model.head"
# What transformers assumes where SigLIP's config.json is silent.
_DEFAULTS = {"num_attention_heads": 12, "layer_norm_eps": 1e-6, "hidden_act": "gelu_pytorch_tanh"}


class SigLIP(Model):
    NAME, ORIGIN, SOURCE = "siglip", "huggingface", "google/siglip-base-patch16-224"
    REVISION = "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
    FILES = """
        cd85b3d28829722820bcb89a2cfbb4160e55fd359249a3044da724166a8d9688 432 config.json
        2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8 812672320 model.safetensors
        c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920 2399357 tokenizer.json"""
    LOGIT_SCALE = 100
    """From cosines to logits, about as it was trained."""

    @classmethod
    def convert(cls, job: "Conversion") -> None:
        shutil.copy(job.downloads / "tokenizer.json", job.target)
        job.add_graph("image", image_graph, lambda: cls(job.target).embed_image(job.photo)[0])
        _, values = cls(job.target).embed_image(job.photo)
        job.add_graph("regions", _regions_graph, lambda: cls(job.target).embed_regions(values))
        job.add_graph("text", _text_graph, lambda: cls(job.target).embed_texts(["an astronaut"]))

    def resized(self, image: Image.Image) -> Image.Image:
        return resized(image, self.graph("image"))

    def embed_image(self, image: Image.Image) -> tuple[Floats, Floats]:
        """The embedding, and each patch's value in the attention that pools them."""
        embedding, values = self.graph("image").run(patches(image, self.graph("image")))
        return unit(embedding[0, 0]), values[0]

    def embed_regions(self, mean_values: Floats) -> Floats:
        return unit(self.graph("regions").run(mean_values[None])[0][0])

    def embed_texts(self, texts: list[str]) -> Floats:
        # The embedding is read off the last position, so a text is padded with its end mark.
        graph = self.graph("text")
        length = graph.input_shapes[0][1]
        rows = np.full((len(texts), length), self._tokenizer.token_to_id("</s>"), np.int64)
        for row, text in zip(rows, texts, strict=True):
            ids = self._tokenizer.encode(text).ids[: length - 1]
            row[: len(ids)] = ids
        return unit(np.vstack([graph.run(rows[n : n + 8])[0] for n in range(0, len(rows), 8)]))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return load_tokenizer(self.folder)


def image_graph(graph: "Graph", weights: "Checkpoint") -> bytes:
    tower = Transformer(graph, weights, _DEFAULTS | weights.config["vision_config"])
    positions = weights["vision_model.embeddings.position_embedding.weight"]
    x = tower.patch_input("vision_model.embeddings.patch_embedding", len(positions))
    x = tower.encoder(graph.op("Add", x, positions), "vision_model.encoder.layers")
    x = tower.norm(x, "vision_model.post_layernorm")

    matrices = np.split(weights[f"{_POOLING}.attention.in_proj_weight"], 3)
    biases = np.split(weights[f"{_POOLING}.attention.in_proj_bias"], 3)
    query = weights[f"{_POOLING}.probe"] @ matrices[0].T + biases[0]
    keys, values = (graph.linear(x, matrices[n], biases[n]) for n in (1, 2))
    embedding = _embed_pooled(graph, tower, tower.attend(query, keys, values))
    return graph.serialise({"embedding": embedding, "values": values})


def _regions_graph(graph: "Graph", weights: "Checkpoint") -> bytes:
    tower = Transformer(graph, weights, _DEFAULTS | weights.config["vision_config"])
    pooled = graph.input("pooled", [1, "regions", weights[f"{_POOLING}.probe"].shape[-1]])
    return graph.serialise({"embedding": _embed_pooled(graph, tower, pooled)})


def _text_graph(graph: "Graph", weights: "Checkpoint") -> bytes:
    tower = Transformer(graph, weights, _DEFAULTS | weights.config["text_config"])
    positions = weights["text_model.embeddings.position_embedding.weight"]
    tokens = graph.input("tokens", ["texts", len(positions)], np.int64)
    x = graph.lookup(weights["text_model.embeddings.token_embedding.weight"], tokens)
    x = tower.encoder(graph.op("Add", x, positions), "text_model.encoder.layers")
    last = graph.op("Gather", x, np.array(len(positions) - 1), axis=1)
    last = tower.norm(last, "text_model.final_layer_norm")
    return graph.serialise({"embedding": tower.exact_linear(last, "text_model.head")})


def _embed_pooled(graph: "Graph", tower: Transformer, pooled: str) -> str:
    x = graph.linear(pooled, *tower.parameters(f"{_POOLING}.attention.out_proj"))
    return tower.mlp_branch(x, _POOLING, "layernorm")
