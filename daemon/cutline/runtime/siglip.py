"""SigLIP 2, which embeds images and texts in one space."""

import shutil
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from sentencepiece import SentencePieceProcessor

from cutline.arrays import Floats, unit
from cutline.runtime.model import Model
from cutline.runtime.preprocessing import patches, resized
from cutline.runtime.transformer import Transformer

if TYPE_CHECKING:
    from cutline.runtime.conversion import Checkpoint, Conversion
    from cutline.runtime.graph import Graph

_POOLING = "vision_model.head"
# What transformers assumes where SigLIP's config.json is silent.
_DEFAULTS = {
    "num_attention_heads": 12,
    "layer_norm_eps": 1e-6,
    "hidden_act": "gelu_pytorch_tanh",
    "patch_size": 16,
}


class SigLIP(Model):
    NAME, ORIGIN, SOURCE = "siglip", "huggingface", "google/siglip2-base-patch16-224"
    REVISION = "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2"
    FILES = """
        fe8b5fe6d5734360678fd71c11c21e1ea3364bd8598d34295d9206335973ffd7 253 config.json
        612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b 1500800904
        model.safetensors
        61a7b147390c64585d6c3543dd6fc636906c9af3865a5548f27f31aee1d4c8e2 4241003 tokenizer.model"""
    LOGIT_SCALE = 100
    """From cosines to logits, about as it was trained."""

    @classmethod
    def convert(cls, job: Conversion) -> None:
        shutil.copy(job.downloads / "tokenizer.model", job.target)
        job.add_table("words", "text_model.embeddings.token_embedding.weight")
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
        # As in training: in lower case, and padded, since the last position gives the embedding.
        graph, tokenizer = self.graph("text"), self._tokenizer
        length = graph.input_shapes[0][1]
        rows = np.full((len(texts), length), tokenizer.pad_id(), np.int64)
        for row, text in zip(rows, texts, strict=True):
            ids = [*tokenizer.encode(text.lower())[: length - 1], tokenizer.eos_id()]
            row[: len(ids)] = ids
        batches = (self.look_up("words", rows[n : n + 8]) for n in range(0, len(rows), 8))
        return unit(np.vstack([graph.run(batch)[0] for batch in batches]))

    @cached_property
    def _tokenizer(self) -> SentencePieceProcessor:
        # The same tokens in `tokenizers` take 2 s to load, and 320 MB.
        return SentencePieceProcessor(model_proto=(self.folder / "tokenizer.model").read_bytes())


def image_graph(graph: Graph, weights: Checkpoint) -> None:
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
    graph.save({"embedding": embedding, "values": values})


def _regions_graph(graph: Graph, weights: Checkpoint) -> None:
    tower = Transformer(graph, weights, _DEFAULTS | weights.config["vision_config"])
    pooled = graph.input("pooled", [1, "regions", weights[f"{_POOLING}.probe"].shape[-1]])
    graph.save({"embedding": _embed_pooled(graph, tower, pooled)})


def _text_graph(graph: Graph, weights: Checkpoint) -> None:
    tower = Transformer(graph, weights, _DEFAULTS | weights.config["text_config"])
    positions = weights["text_model.embeddings.position_embedding.weight"]
    x = graph.input("tokens", ["texts", *positions.shape])
    x = tower.encoder(graph.op("Add", x, positions), "text_model.encoder.layers")
    last = graph.op("Gather", x, np.array(len(positions) - 1), axis=1)
    last = tower.norm(last, "text_model.final_layer_norm")
    graph.save({"embedding": tower.exact_linear(last, "text_model.head")})


def _embed_pooled(graph: Graph, tower: Transformer, pooled: str) -> str:
    x = graph.linear(pooled, *tower.parameters(f"{_POOLING}.attention.out_proj"))
    return tower.mlp_branch(x, _POOLING, "layernorm")
