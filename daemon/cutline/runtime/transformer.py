"""The pre-norm transformer that every tower is, built from a checkpoint's weights."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.runtime.graph import Graph

Weights = Mapping[str, Floats]

_HEAD_WIDTH = 64
_NORM_EPSILON = 1e-6


@dataclass(frozen=True)
class LayerNames:
    """What a checkpoint calls the parts of one layer."""

    attention_norm: str
    query_key_value: tuple[str, str, str]
    attention_output: str
    mlp_norm: str
    # DINOv2 scales each branch by a learned vector before adding it back.
    attention_gain: str | None = None
    mlp_gain: str | None = None


class Transformer:
    """Adds one checkpoint's layers to a graph. Tensors are [batch, tokens, width]."""

    def __init__(self, graph: Graph, weights: Weights) -> None:
        self._graph = graph
        self._weights = weights

    def encoder(self, x: str, prefix: str, names: LayerNames) -> str:
        """Run `x` through every layer under `prefix`."""
        number = 0
        while f"{prefix}.{number}.{names.mlp_norm}.weight" in self._weights:
            layer = f"{prefix}.{number}"
            # The first layer sees raw patches, whose range int8 cannot hold: it alone would
            # cause most of the error, above all on flat graphics.
            with self._graph.exact() if number == 0 else nullcontext():
                x = self._attention_branch(x, layer, names)
                x = self.mlp_branch(x, layer, names.mlp_norm, names.mlp_gain)
            number += 1
        return x

    def patch_embedding(self, patches: str, name: str) -> str:
        """The opening convolution, which on flattened patches is a plain linear layer."""
        kernel, bias = self.parameters(name)
        weight = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1)
        with self._graph.exact():
            return self._graph.linear(patches, weight, bias)

    def norm(self, x: str, name: str) -> str:
        return self._graph.op(
            "LayerNormalization", x, *self.parameters(name), epsilon=_NORM_EPSILON
        )

    def attend(self, query: str | Floats, key: str, value: str, width: int) -> str:
        heads = width // _HEAD_WIDTH
        return self._graph.op("MultiHeadAttention", query, key, value, num_heads=heads)

    def mlp_branch(self, x: str, layer: str, norm: str, gain: str | None = None) -> str:
        graph = self._graph
        hidden = graph.linear(self.norm(x, f"{layer}.{norm}"), *self.parameters(f"{layer}.mlp.fc1"))
        weight, bias = self._scaled(layer, "mlp.fc2", gain)
        return graph.op("Add", x, graph.levelled_linear(graph.op("FastGelu", hidden), weight, bias))

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _attention_branch(self, x: str, layer: str, names: LayerNames) -> str:
        graph = self._graph
        normed = self.norm(x, f"{layer}.{names.attention_norm}")
        query, key, value = (
            graph.linear(normed, *self.parameters(f"{layer}.{name}"))
            for name in names.query_key_value
        )
        weight, bias = self._scaled(layer, names.attention_output, names.attention_gain)
        attended = self.attend(query, key, value, len(bias))
        return graph.op("Add", x, graph.linear(attended, weight, bias))

    def _scaled(self, layer: str, name: str, gain: str | None) -> tuple[Floats, Floats]:
        weight, bias = self.parameters(f"{layer}.{name}")
        factors = self._weights[f"{layer}.{gain}"] if gain else np.ones_like(bias)
        return weight * factors[:, None], bias * factors
