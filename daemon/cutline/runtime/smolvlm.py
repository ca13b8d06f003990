"""The graphs of SmolVLM: a SigLIP tower whose output a small Llama decoder reads as words."""

import numpy as np

from cutline.runtime.generation import LAYERS, MEMORY_HEADS, MOST_TOKENS
from cutline.runtime.graph import Graph
from cutline.runtime.inputs import SMOLVLM_INPUT
from cutline.runtime.transformer import CLIP_LAYER, HEAD_WIDTH, Transformer, Weights

_VISION, _TEXT = "model.vision_model", "model.text_model"
# Squares of this many patches a side become one token.
_MERGED = 4
_ROTARY_BASE = 100_000


def image(graph: Graph, weights: Weights) -> bytes:
    """Patches in; the tokens that stand for the image in a prompt out."""
    tower = Transformer(graph, weights)
    patches = graph.input("patches", [1, *SMOLVLM_INPUT.shape])
    x = tower.patch_embedding(patches, f"{_VISION}.embeddings.patch_embedding")
    x = graph.op("Add", x, weights[f"{_VISION}.embeddings.position_embedding.weight"])
    x = tower.encoder(x, f"{_VISION}.encoder.layers", CLIP_LAYER, exact_layers=0)
    x = tower.norm(x, f"{_VISION}.post_layernorm")
    side = SMOLVLM_INPUT.grid // _MERGED
    x = graph.op("Reshape", x, np.array([side, _MERGED, side, -1]))
    x = graph.op("Reshape", graph.op("Transpose", x, perm=[0, 2, 1, 3]), np.array([1, side**2, -1]))
    with graph.exact():
        tokens = graph.linear(x, weights["model.connector.modality_projection.proj.weight"])
    return graph.serialise({"tokens": tokens})


def words(graph: Graph, weights: Weights) -> bytes:
    """Token ids in; their vectors out."""
    ids = graph.input("ids", [1, "length"], np.int64)
    return graph.serialise({"tokens": graph.lookup(weights[f"{_TEXT}.embed_tokens.weight"], ids)})


def decoder(graph: Graph, weights: Weights) -> bytes:
    """Takes `decoder_inputs`. Gives the logits of the next token, and the longer memory."""
    width = len(weights[f"{_TEXT}.norm.weight"])
    x = graph.input("tokens", [1, "length", width])
    lengths = graph.input("last", [1], np.int32), graph.input("total", [], np.int32)
    speeds = _ROTARY_BASE ** -(np.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
    angles = np.outer(np.arange(MOST_TOKENS), speeds).astype(np.float32)
    rotation = graph.constant(np.cos(angles)), graph.constant(np.sin(angles))

    def norm(x: str, name: str) -> str:
        gain = weights[f"{name}.weight"]
        return graph.op("SimplifiedLayerNormalization", x, gain, epsilon=1e-5)

    def project(x: str, prefix: str, *names: str) -> str:
        return graph.linear(x, np.vstack([weights[f"{prefix}.{n}_proj.weight"] for n in names]))

    memory: dict[str, str] = {}
    for number in range(LAYERS):
        layer, parts = f"{_TEXT}.layers.{number}", (f"keys_{number}", f"values_{number}")
        past = [
            graph.input(f"past_{part}", [1, MEMORY_HEADS, "past", HEAD_WIDTH]) for part in parts
        ]
        packed = project(norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn", "q", "k", "v")
        attended, *present = graph.ops(
            3,
            "GroupQueryAttention",
            *(packed, "", "", *past, *lengths, *rotation),
            num_heads=width // HEAD_WIDTH,
            kv_num_heads=MEMORY_HEADS,
            do_rotary=1,
        )
        memory.update(zip(parts, present, strict=True))
        x = graph.op("Add", x, project(attended, f"{layer}.self_attn", "o"))
        both = project(norm(x, f"{layer}.post_attention_layernorm"), f"{layer}.mlp", "gate", "up")
        gate, up = graph.ops(2, "Split", both, axis=-1)
        hidden = graph.op("Mul", graph.op("QuickGelu", gate, alpha=1.0), up)  # That is SiLU.
        x = graph.op("Add", x, project(hidden, f"{layer}.mlp", "down"))
    last = norm(graph.op("Gather", x, np.array(-1), axis=1), f"{_TEXT}.norm")
    return graph.serialise({"logits": graph.linear(last, weights["lm_head.weight"]), **memory})
