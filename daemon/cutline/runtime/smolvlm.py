"""SmolVLM, a vision-language model: a SigLIP tower whose output a small Llama decoder reads."""

import shutil
from collections.abc import Sequence
from functools import cached_property
from math import isqrt
from re import Pattern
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
    NAME, ORIGIN, SOURCE = "smolvlm", "huggingface", "HuggingFaceTB/SmolVLM-500M-Instruct"
    REVISION, DEPTH = "753c1752602b5e739af7a7fa6947a635051897a3", "full"
    FILES = """
        daacbbca6af3c34e50466c72aed2df4553a08084f6a0551d4ae420a241cb66c6 7339 config.json
        d05b567eeaf534e83d375551f068ed57b5f52d37c657197f644af5ef9db091a2 1015025832
        model.safetensors
        5ece781dc8d2b2f3e2f289ca0ae50b17cfc27dd27bfe7971bb8241e0b964331a 3548256 tokenizer.json"""

    @classmethod
    def convert(cls, job: Conversion) -> None:
        shutil.copy(job.downloads / "tokenizer.json", job.target)
        job.add_graph("image", _image_graph, lambda: cls(job.target)._image_tokens(job.photo))
        job.add_table("words", f"{_TEXT}.embed_tokens.weight")
        seen = cls(job.target)._image_tokens(job.photo)
        job.add_graph(
            "decoder", _decoder_graph, lambda: cls(job.target)._decode(seen)[0], blockwise=True
        )

    def encode(self, image: Image.Image) -> KVCache:
        before = self._embed(self._ids(f"<|im_start|>User:{_IMAGE_MARK}<global-img>"))
        return self._decode(np.hstack([before, self._image_tokens(image)]))[1:]

    def generate(
        self,
        image: KVCache,
        prompt: str,
        prefixes: Sequence[str],
        most_tokens: int,
        end: Pattern[str],
    ) -> list[str]:
        """Greedily, and side by side, since a step costs little more for several replies."""
        logits, *cache = self._after(image, prompt)
        ends = self._ids(f"{_END_OF_TURN}<|im_end|><|endoftext|>")
        replies = [self._ids(f" {prefix}".rstrip(), as_text=True) for prefix in prefixes]
        growing, rows = replies, [0] * len(replies)
        for step in range(most_tokens):
            for reply, row in zip(growing, rows, strict=True):
                if len(reply) == step and (token := int(logits[row].argmax())) not in ends:
                    reply.append(token)
            going = [
                n
                for n, reply in enumerate(growing)
                if len(reply) > step and not end.search(self._tokenizer.decode(reply))
            ]
            if not going:
                break
            growing, rows = [growing[n] for n in going], [rows[n] for n in going]
            if rows != list(range(len(logits))):
                cache = [part[rows] for part in cache]
            tokens = self.look_up("words", np.array([[reply[step]] for reply in growing]))
            logits, *cache = self._decode(tokens, cache)
            rows = list(range(len(growing)))
        return [self._tokenizer.decode(reply).strip() for reply in replies]

    def affirms(self, image: KVCache, question: str) -> float:
        logits = self._after(image, question)[0][0]
        yes, no = (logits[self._ids(word)[0]] for word in (" Yes", " No"))
        return float(yes - no)

    def _after(self, image: KVCache, prompt: str) -> list[Floats]:
        ids = self._ids(_IMAGE_MARK) + self._ids(prompt, as_text=True)[:_MOST_PROMPT_TOKENS]
        return self._decode(self._embed(ids + self._ids(f"{_END_OF_TURN}\nAssistant:")), image)

    def _image_tokens(self, image: Image.Image) -> Floats:
        return self.graph("image").run(patches(image, self.graph("image")))[0]

    def _decode(self, tokens: Floats, cache: KVCache | None = None) -> list[Floats]:
        """The logits of the next token, and the longer cache."""
        graph = self.graph("decoder")
        shapes = graph.input_shapes[3:]
        cache = cache or [np.zeros((1, heads, 0, size), np.float32) for _, heads, _, size in shapes]
        total = cache[0].shape[2] + tokens.shape[1]
        last = np.full(len(tokens), total - 1, np.int32)
        return graph.run(tokens, last, np.array(total, np.int32), *cache)

    def _ids(self, text: str, *, as_text: bool = False) -> list[int]:
        """With `as_text`, a control token in a user's question is plain text."""
        self._tokenizer.encode_special_tokens = as_text
        return list(self._tokenizer.encode(text, add_special_tokens=False).ids)

    def _embed(self, ids: list[int]) -> Floats:
        return self.look_up("words", np.array([ids]))

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return load_tokenizer(self.folder)


def _image_graph(graph: Graph, weights: Checkpoint) -> None:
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
    graph.save({"tokens": tokens})


def _decoder_graph(graph: Graph, weights: Checkpoint) -> None:
    config = weights.config["text_config"]
    head_size, cached_heads = config["head_dim"], config["num_key_value_heads"]
    x = graph.input("tokens", ["rows", "length", config["hidden_size"]])
    lengths = graph.input("last", ["rows"], np.int32), graph.input("total", [], np.int32)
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
        past = [
            graph.input(f"past_{part}", ["rows", cached_heads, "past", head_size]) for part in parts
        ]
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
    graph.save({"logits": graph.linear(last, weights["lm_head.weight"]), **cache})
