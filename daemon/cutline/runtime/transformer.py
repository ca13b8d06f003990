"""The pre-norm transformer that every tower is, built from a checkpoint's weights."""

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats
from cutline.runtime.graph import Graph

Weights = Mapping[str, Floats]

HEAD_WIDTH = 64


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


CLIP_LAYER = LayerNames(
    attention_norm="layer_norm1",
    query_key_value=("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"),
    attention_output="self_attn.out_proj",
    mlp_norm="layer_norm2",
)


class Transformer:
    """Adds one checkpoint's layers to a graph. Tensors are [batch, tokens, width]."""

    def __init__(
        self,
        graph: Graph,
        weights: Weights,
        activation: str = "FastGelu",
        epsilon: float = 1e-6,
        *,
        causal: bool = False,
    ) -> None:
        self._graph = graph
        self._weights = weights
        self._activation = activation
        self._epsilon = epsilon
        self._causal = causal

    def encoder(self, x: str, prefix: str, names: LayerNames, exact_layers: int = 1) -> str:
        """Run `x` through every layer under `prefix`."""
        number = 0
        while f"{prefix}.{number}.{names.mlp_norm}.weight" in self._weights:
            layer = f"{prefix}.{number}"
            # The first layer sees raw patches, whose range int8 cannot hold: it alone would
            # cause most of the error, above all on flat graphics.
            with self._graph.exact() if number < exact_layers else nullcontext():
                x = self._attention_branch(x, layer, names)
                x = self.mlp_branch(x, layer, names.mlp_norm, names.mlp_gain)
            number += 1
        return x

    def patch_embedding(self, patches: str, name: str) -> str:
        """The opening convolution, which on flattened patches is a plain linear layer."""
        kernel, bias = self._weights[f"{name}.weight"], self._weights.get(f"{name}.bias")
        weight = kernel.transpose(0, 2, 3, 1).reshape(len(kernel), -1)
        with self._graph.exact():
            return self._graph.linear(patches, weight, bias)

    def resized_positions(self, positions: Floats, grid: int) -> str:
        """Fit position embeddings that were learned on another grid to ours, as in training."""
        graph = self._graph
        learned, width = round(len(positions) ** 0.5), positions.shape[-1]
        planes = positions.T.reshape(1, width, learned, learned)
        resized = graph.op("Resize", planes, "", "", np.array([1, width, grid, grid]), mode="cubic")
        return graph.op("Transpose", graph.op("Reshape", resized, np.array([width, -1])))

    def norm(self, x: str, name: str) -> str:
        return self._graph.op(
            "LayerNormalization", x, *self.parameters(name), epsilon=self._epsilon
        )

    def attend(self, query: str | Floats, key: str, value: str, width: int) -> str:
        heads = width // HEAD_WIDTH
        return self._graph.op(
            "MultiHeadAttention",
            query,
            key,
            value,
            num_heads=heads,
            unidirectional=int(self._causal),
        )

    def mlp_branch(self, x: str, layer: str, norm: str, gain: str | None = None) -> str:
        graph = self._graph
        hidden = graph.linear(self.norm(x, f"{layer}.{norm}"), *self.parameters(f"{layer}.mlp.fc1"))
        weight, bias = self._scaled(layer, "mlp.fc2", gain)
        return graph.op(
            "Add", x, graph.levelled_linear(graph.op(self._activation, hidden), weight, bias)
        )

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
