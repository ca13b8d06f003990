"""SmolVLM, a vision-language model: a SigLIP tower whose output a small Llama decoder reads."""

import shutil
from collections.abc import Iterator
from functools import cached_property
from math import isqrt
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from tokenizers import Tokenizer

from cutline.arrays import Floats
from cutline.runtime.model import Model
from cutline.runtime.preprocessing import load_tokenizer, patches
from cutline.runtime.transformer import Transformer

if TYPE_CHECKING:
    from cutline.runtime.conversion import Checkpoint, Conversion
    from cutline.runtime.graph import Graph

KVCache = list[Floats]
"""Each layer's keys and values for the tokens so far."""

_VISION, _TEXT = "model.vision_model", "model.text_model"
_MOST_TOKENS, _MOST_PROMPT_TOKENS = 512, 300
_IMAGE_MARK, _END_OF_TURN = "<fake_token_around_image>", "<end_of_utterance>"


class SmolVLM(Model):
    NAME, ORIGIN, SOURCE = "smolvlm", "huggingface", "HuggingFaceTB/SmolVLM-256M-Instruct"
    REVISION, DEPTH = "d039ab0d4b9311b617e8ffec1d06c8464364aeb3", "full"
    FILES = """
        b70fb4bfde88df9eeebc9d8ff523733b8bf70d6c9b06c610325960e06ae9db52 7353 config.json
        74dea5904032e5ae99a2e0eef5179e6ac0f1dedc3ab0c7c2a5d4d387c843203e 513028808 model.safetensors
        5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a 3548256 tokenizer.json"""

    @classmethod
    def convert(cls, job: "Conversion") -> None:
        shutil.copy(job.downloads / "tokenizer.json", job.target)
        job.add_graph("image", _image_graph, lambda: cls(job.target)._image_tokens(job.photo))
        job.add_graph("words", _words_graph, lambda: cls(job.target)._embed([*range(1000, 1010)]))
        seen = cls(job.target)._image_tokens(job.photo)
        job.add_graph(
            "decoder", _decoder_graph, lambda: cls(job.target)._decode(seen)[0], blockwise=True
        )

    def encode(self, image: Image.Image) -> KVCache:
        before = self._embed(self._ids(f"<|im_start|>User:{_IMAGE_MARK}<global-img>"))
        return self._decode(np.hstack([before, self._image_tokens(image)]))[1:]

    def generate(self, image: KVCache, prompt: str, prefix: str, most_tokens: int) -> Iterator[str]:
        """Greedily."""
        unread = self._ids(_IMAGE_MARK) + self._ids(prompt, as_text=True)[:_MOST_PROMPT_TOKENS]
        unread += self._ids(f"{_END_OF_TURN}\nAssistant:") + self._ids(prefix, as_text=True)
        ends = self._ids(f"{_END_OF_TURN}<|im_end|><|endoftext|>")
        cache, written = image, list[int]()
        for _ in range(most_tokens):
            logits, *cache = self._decode(self._embed(unread), cache)
            if (token := int(logits.argmax())) in ends:
                return
            written += (unread := [token])
            yield self._tokenizer.decode(written).strip()

    def _image_tokens(self, image: Image.Image) -> Floats:
        return self.graph("image").run(patches(image, self.graph("image")))[0]

    def _decode(self, tokens: Floats, cache: KVCache | None = None) -> list[Floats]:
        """The logits of the next token, and the longer cache."""
        graph = self.graph("decoder")
        shapes = graph.input_shapes[3:]
        cache = cache or [np.zeros((1, heads, 0, size), np.float32) for _, heads, _, size in shapes]
        total = cache[0].shape[2] + tokens.shape[1]
        return graph.run(tokens, np.array([total - 1], np.int32), np.array(total, np.int32), *cache)

    def _ids(self, text: str, *, as_text: bool = False) -> list[int]:
        """With `as_text`, a control token in a user's question is plain text."""
        self._tokenizer.encode_special_tokens = as_text
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _embed(self, ids: list[int]) -> Floats:
        return self.graph("words").run(np.array([ids], np.int64))[0]

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return load_tokenizer(self.folder)


def _image_graph(graph: "Graph", weights: "Checkpoint") -> bytes:
    tower = Transformer(graph, weights, weights.config["vision_config"])
    positions = weights[f"{_VISION}.embeddings.position_embedding.weight"]
    x = tower.patch_input(f"{_VISION}.embeddings.patch_embedding", len(positions))
    x = tower.encoder(graph.op("Add", x, positions), f"{_VISION}.encoder.layers", exact_layers=0)
    x = tower.norm(x, f"{_VISION}.post_layernorm")
    merged = weights.config["scale_factor"]  # A square of so many patches a side becomes a token.
    side = isqrt(len(positions)) // merged
    x = graph.op("Reshape", x, np.array([side, merged, side, -1]))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 1, 3]), np.array([1, side**2, -1]))
    tokens = tower.exact_linear(x, "model.connector.modality_projection.proj")
    return graph.serialise({"tokens": tokens})


def _words_graph(graph: "Graph", weights: "Checkpoint") -> bytes:
    ids = graph.input("ids", [1, "length"], np.int64)
    return graph.serialise({"tokens": graph.lookup(weights[f"{_TEXT}.embed_tokens.weight"], ids)})


def _decoder_graph(graph: "Graph", weights: "Checkpoint") -> bytes:
    config = weights.config["text_config"]
    head_size, cached_heads = config["head_dim"], config["num_key_value_heads"]
    x = graph.input("tokens", [1, "length", config["hidden_size"]])
    lengths = graph.input("last", [1], np.int32), graph.input("total", [], np.int32)
    frequencies = config["rope_theta"] ** -(np.arange(0, head_size, 2) / head_size)
    angles = np.outer(np.arange(_MOST_TOKENS), frequencies).astype(np.float32)
    rotation = graph.constant(np.cos(angles)), graph.constant(np.sin(angles))

    def norm(x: str, name: str) -> str:
        gain = weights[f"{name}.weight"]
        return graph.op("SimplifiedLayerNormalization", x, gain, epsilon=config["rms_norm_eps"])

    def project(x: str, prefix: str, *names: str) -> str:
        return graph.linear(x, np.vstack([weights[f"{prefix}.{n}_proj.weight"] for n in names]))

    cache: dict[str, str] = {}
    for number in range(config["num_hidden_layers"]):
        layer, parts = f"{_TEXT}.layers.{number}", (f"keys_{number}", f"values_{number}")
        past = [graph.input(f"past_{part}", [1, cached_heads, "past", head_size]) for part in parts]
        packed = project(norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn", "q", "k", "v")
        operands = packed, "", "", *past, *lengths, *rotation
        heads = {"num_heads": config["num_attention_heads"], "kv_num_heads": cached_heads}
        attended, *present = graph.ops(3, "GroupQueryAttention", *operands, **heads, do_rotary=1)
        cache.update(zip(parts, present, strict=True))
        x = graph.op("Add", x, project(attended, f"{layer}.self_attn", "o"))
        both = project(norm(x, f"{layer}.post_attention_layernorm"), f"{layer}.mlp", "gate", "up")
        gate, up = graph.ops(2, "Split", both, axis=-1)
        hidden = graph.op("Mul", graph.op("QuickGelu", gate, alpha=1.0), up)  # That is SiLU.
        x = graph.op("Add", x, project(hidden, f"{layer}.mlp", "down"))
    last = norm(graph.op("Gather", x, np.array(-1), axis=1), f"{_TEXT}.norm")
    return graph.serialise({"logits": graph.linear(last, weights["lm_head.weight"]), **cache})
