"""The graphs of SigLIP and DINOv2: what goes into the shared transformer, and what comes out."""

import numpy as np

from cutline.runtime.graph import Graph
from cutline.runtime.inputs import DINOV2_INPUT, SIGLIP_INPUT, TEXT_TOKENS
from cutline.runtime.sessions import PROBE_WIDTH
from cutline.runtime.transformer import CLIP_LAYER, LayerNames, Transformer, Weights

_DINOV2_LAYER = LayerNames(
    attention_norm="norm1",
    query_key_value=(
        "attention.attention.query",
        "attention.attention.key",
        "attention.attention.value",
    ),
    attention_output="attention.output.dense",
    mlp_norm="norm2",
    attention_gain="layer_scale1.lambda1",
    mlp_gain="layer_scale2.lambda1",
)
_POOLING = "vision_model.head"


def siglip_image(graph: Graph, weights: Weights) -> bytes:
    """Patches in; the whole image's embedding out, and each patch's value for region pooling."""
    tower = Transformer(graph, weights)
    patches = graph.input("patches", [1, *SIGLIP_INPUT.shape])
    x = tower.patch_embedding(patches, "vision_model.embeddings.patch_embedding")
    x = graph.op("Add", x, weights["vision_model.embeddings.position_embedding.weight"])
    x = tower.encoder(x, "vision_model.encoder.layers", CLIP_LAYER)
    x = tower.norm(x, "vision_model.post_layernorm")

    matrices = np.split(weights[f"{_POOLING}.attention.in_proj_weight"], 3)
    biases = np.split(weights[f"{_POOLING}.attention.in_proj_bias"], 3)
    query = weights[f"{_POOLING}.probe"] @ matrices[0].T + biases[0]
    keys = graph.linear(x, matrices[1], biases[1])
    values = graph.linear(x, matrices[2], biases[2])
    pooled = tower.attend(query, keys, values, query.shape[-1])
    return graph.serialise({"embedding": _embed_pooled(graph, tower, pooled), "values": values})


def siglip_regions(graph: Graph, weights: Weights) -> bytes:
    """Each region's mean patch value in; its embedding out."""
    pooled = graph.input("pooled", [1, "regions", weights[f"{_POOLING}.probe"].shape[-1]])
    return graph.serialise({"embedding": _embed_pooled(graph, Transformer(graph, weights), pooled)})


def siglip_text(graph: Graph, weights: Weights) -> bytes:
    """Padded token ids in; one embedding a text out."""
    tower = Transformer(graph, weights)
    tokens = graph.input("tokens", ["texts", TEXT_TOKENS], np.int64)
    x = graph.lookup(weights["text_model.embeddings.token_embedding.weight"], tokens)
    x = graph.op("Add", x, weights["text_model.embeddings.position_embedding.weight"])
    x = tower.encoder(x, "text_model.encoder.layers", CLIP_LAYER)
    last = graph.op("Gather", x, np.array(TEXT_TOKENS - 1), axis=1)
    last = tower.norm(last, "text_model.final_layer_norm")
    with graph.exact():
        embedding = graph.linear(last, *tower.parameters("text_model.head"))
    return graph.serialise({"embedding": embedding})


def dinov2(graph: Graph, weights: Weights) -> bytes:
    """Patches in; the class token and then one token a patch out."""
    tower = Transformer(graph, weights)
    positions = weights["embeddings.position_embeddings"]
    patches = graph.input("patches", [1, *DINOV2_INPUT.shape])
    x = tower.patch_embedding(patches, "embeddings.patch_embeddings.projection")
    x = graph.op("Add", x, tower.resized_positions(positions[0, 1:], DINOV2_INPUT.grid))
    x = graph.op("Concat", weights["embeddings.cls_token"] + positions[:, :1], x, axis=1)
    x = tower.encoder(x, "encoder.layer", _DINOV2_LAYER)
    return graph.serialise({"tokens": tower.norm(x, "layernorm")})


def overflow_probe() -> bytes:
    """An int8 product with the largest weights: ones in, ones out, unless the sums saturate."""
    graph = Graph(int8=True)
    weight = np.full((PROBE_WIDTH, PROBE_WIDTH), 1 / PROBE_WIDTH, np.float32)
    x = graph.input("x", [PROBE_WIDTH, PROBE_WIDTH])
    return graph.serialise({"y": graph.linear(x, weight)})


def _embed_pooled(graph: Graph, tower: Transformer, pooled: str) -> str:
    x = graph.linear(pooled, *tower.parameters(f"{_POOLING}.attention.out_proj"))
    return tower.mlp_branch(x, _POOLING, "layernorm")
