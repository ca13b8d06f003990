"""The pre-norm transformer that every tower is, built from a checkpoint's weights."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from cutline.arrays import Floats

if TYPE_CHECKING:
    from cutline.runtime.conversion import Checkpoint
    from cutline.runtime.graph import Graph

_ACTIVATIONS = {"gelu": "FastGelu", "gelu_pytorch_tanh": "FastGelu", "quick_gelu": "QuickGelu"}


@dataclass(frozen=True)
class LayerNames:
    """What a checkpoint calls the parts of one layer. The defaults are CLIP's."""

    attention_norm: str = "layer_norm1"
    query_key_value: tuple[str, ...] = ("self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
    attention_output: str = "self_attn.out_proj"
    mlp_norm: str = "layer_norm2"
    # DINOv2 scales each branch by a learned vector before adding it back.
    attention_gain: str | None = None
    mlp_gain: str | None = None


_CLIP = LayerNames()


class Transformer:
    """Adds one checkpoint's layers to a graph. Tensors are [batch, tokens, width]."""

    def __init__(
        self, graph: Graph, weights: Checkpoint, config: dict[str, Any], *, causal: bool = False
    ) -> None:
        self._graph, self._weights, self._config, self._causal = graph, weights, config, causal

    def encoder(self, x: str, prefix: str, names: LayerNames = _CLIP, exact_layers: int = 1) -> str:
        """Run `x` through every layer under `prefix`."""
        number = 0
        while f"{prefix}.{number}.{names.mlp_norm}.weight" in self._weights.names:
            layer = f"{prefix}.{number}"
            # The first layer sees raw patches, whose range int8 cannot hold: it alone would
            # cause most of the error, above all on flat graphics.
            with self._graph.exact() if number < exact_layers else nullcontext():
                x = self._attention_branch(x, layer, names)
                x = self.mlp_branch(x, layer, names.mlp_norm, names.mlp_gain)
            number += 1
        return x

    def patch_input(self, name: str, count: int) -> str:
        """The graph's input, and its opening convolution, which on flat patches is linear."""
        patches = self._graph.input("patches", [1, count, 3 * self._config["patch_size"] ** 2])
        return self.exact_linear(patches, name)

    def exact_linear(self, x: str, name: str) -> str:
        weight = self._weights[f"{name}.weight"]
        bias = self._weights[f"{name}.bias"] if f"{name}.bias" in self._weights.names else None
        with self._graph.exact():
            return self._graph.linear(x, np.moveaxis(weight, 1, -1).reshape(len(weight), -1), bias)

    def resized_positions(self, positions: Floats, grid: int) -> str:
        """Fit position embeddings that were learned on another grid to ours, as in training."""
        graph = self._graph
        learned, width = round(len(positions) ** 0.5), positions.shape[-1]
        planes = positions.T.reshape(1, width, learned, learned)
        resized = graph.op("Resize", planes, "", "", np.array([1, width, grid, grid]), mode="cubic")
        return graph.op("Transpose", graph.op("Reshape", resized, np.array([width, -1])))

    def norm(self, x: str, name: str) -> str:
        epsilon = self._config["layer_norm_eps"]
        return self._graph.op("LayerNormalization", x, *self.parameters(name), epsilon=epsilon)

    def attend(self, query: str | Floats, key: str, value: str) -> str:
        heads, causal = self._config["num_attention_heads"], int(self._causal)
        return self._graph.op(
            "MultiHeadAttention", query, key, value, num_heads=heads, unidirectional=causal
        )

    def mlp_branch(self, x: str, layer: str, norm: str, gain: str | None = None) -> str:
        graph = self._graph
        hidden = graph.linear(self.norm(x, f"{layer}.{norm}"), *self.parameters(f"{layer}.mlp.fc1"))
        weight, bias = self._scaled(layer, "mlp.fc2", gain)
        hidden = graph.op(_ACTIVATIONS[self._config["hidden_act"]], hidden)
        return graph.op("Add", x, graph.linear_per_token(hidden, weight, bias))

    def parameters(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _attention_branch(self, x: str, layer: str, names: LayerNames) -> str:
        graph = self._graph
        normed = self.norm(x, f"{layer}.{names.attention_norm}")
        parts = (self.parameters(f"{layer}.{name}") for name in names.query_key_value)
        query, key, value = (graph.linear(normed, *part) for part in parts)
        weight, bias = self._scaled(layer, names.attention_output, names.attention_gain)
        attended = self.attend(query, key, value)
        return graph.op("Add", x, graph.linear(attended, weight, bias))

    def _scaled(self, layer: str, name: str, gain: str | None) -> tuple[Floats, Floats]:
        weight, bias = self.parameters(f"{layer}.{name}")
        factors = self._weights[f"{layer}.{gain}"] if gain else np.ones_like(bias)
        return weight * factors[:, None], bias * factors
