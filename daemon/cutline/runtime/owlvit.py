"""The graphs of OWL-ViT, which gives each patch a box and a vector to match with a noun's."""

import numpy as np
from scipy.special import logit

from cutline.arrays import Floats
from cutline.runtime.graph import Graph
from cutline.runtime.inputs import OWLVIT_INPUT
from cutline.runtime.transformer import CLIP_LAYER, Transformer, Weights

_VISION, _TEXT = "owlvit.vision_model", "owlvit.text_model"


def image(graph: Graph, weights: Weights) -> bytes:
    """Patches in. A box's logit for a query is `vectors @ query + offsets`."""
    tower = Transformer(graph, weights, "QuickGelu", 1e-5)
    positions = weights[f"{_VISION}.embeddings.position_embedding.weight"]
    patches = graph.input("patches", [1, *OWLVIT_INPUT.shape])
    x = tower.patch_embedding(patches, f"{_VISION}.embeddings.patch_embedding")
    x = graph.op("Add", x, tower.resized_positions(positions[1:], OWLVIT_INPUT.grid))
    first = weights[f"{_VISION}.embeddings.class_embedding"] + positions[None, :1]
    x = tower.norm(graph.op("Concat", first, x, axis=1), f"{_VISION}.pre_layernorm")
    x = tower.encoder(x, f"{_VISION}.encoder.layers", CLIP_LAYER)
    x = tower.norm(x, f"{_VISION}.post_layernorm")
    whole, parts = graph.ops(2, "Split", x, np.array([1, OWLVIT_INPUT.grid**2]), axis=1)
    x = tower.norm(graph.op("Mul", parts, whole), "layer_norm")

    def dense(x: str, name: str) -> str:
        with graph.exact():
            return graph.linear(x, *tower.parameters(name))

    scale = graph.op("Elu", dense(x, "class_head.logit_scale"))
    scale = graph.op("Add", scale, np.array(1, np.float32))
    vectors = graph.op("LpNormalization", dense(x, "class_head.dense0"))
    hidden = graph.op("FastGelu", dense(x, "box_head.dense0"))
    hidden = graph.op("FastGelu", dense(hidden, "box_head.dense1"))
    boxes = graph.op("Add", dense(hidden, "box_head.dense2"), _patch_boxes())
    return graph.serialise(
        {
            "vectors": graph.op("Mul", vectors, scale),
            "offsets": graph.op("Mul", dense(x, "class_head.logit_shift"), scale),
            "boxes": graph.op("Sigmoid", boxes),
        }
    )


def text(graph: Graph, weights: Weights) -> bytes:
    """One text's tokens in; its query out."""
    tower = Transformer(graph, weights, "QuickGelu", 1e-5, causal=True)
    tokens = graph.input("tokens", [1, "length"], np.int64)
    length = graph.op("Shape", tokens, start=1)
    positions = weights[f"{_TEXT}.embeddings.position_embedding.weight"]
    x = graph.lookup(weights[f"{_TEXT}.embeddings.token_embedding.weight"], tokens)
    x = graph.op("Add", x, graph.op("Slice", positions, np.array([0]), length))
    x = tower.encoder(x, f"{_TEXT}.encoder.layers", CLIP_LAYER)
    last = tower.norm(graph.op("Gather", x, np.array(-1), axis=1), f"{_TEXT}.final_layer_norm")
    return graph.serialise({"query": graph.linear(last, weights["owlvit.text_projection.weight"])})


def _patch_boxes() -> Floats:
    """The model predicts how a box (centre, size) differs from its own patch, in logits."""
    grid = OWLVIT_INPUT.grid
    rows, columns = np.indices((grid, grid)).reshape(2, -1) + 1
    boxes = np.column_stack([columns, rows, np.ones((grid**2, 2))]) / grid
    return np.asarray(logit(boxes.clip(max=1 - 1e-4)), np.float32)
