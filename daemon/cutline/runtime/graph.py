"""A small writer of ONNX graphs, with the layers that transformers are made of."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from cutline.arrays import Floats

Shape = list[int | str]

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {"DynamicQuantizeMatMul", "MultiHeadAttention", "FastGelu"}


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, *, int8: bool) -> None:
        self._int8 = int8
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, shape: Shape, dtype: type[np.generic] = np.float32) -> str:
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element_type, shape))
        return name

    def op(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in operands]
        result = f"{operator}_{len(self._nodes)}"
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, [result], domain=domain, **attributes))
        return result

    @contextmanager
    def exact(self) -> Iterator[None]:
        """Keep the layers that are added meanwhile in fp32."""
        int8, self._int8 = self._int8, False
        yield
        self._int8 = int8

    def linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """`x @ weight.T + bias`."""
        if not self._int8:
            return self.op("Add", self.op("MatMul", x, weight.T), bias)
        steps, scales = _quantise_rows(weight)
        return self.op("DynamicQuantizeMatMul", x, steps.T, scales, "", bias)

    def levelled_linear(self, x: str, weight: Floats, bias: Floats) -> str:
        """A linear layer after a GELU, where a few tokens are far larger than the rest.

        The runtime quantises all tokens with one scale, which would round the ordinary ones to
        nothing. So each token is divided by its own peak first, and multiplied by it afterwards.
        """
        if not self._int8:
            return self.linear(x, weight, bias)
        peak = self.op("ReduceMax", x, axes=[-1])
        peak = self.op("Max", peak, np.array(0.5, np.float32))
        product = self.linear(self.op("Div", x, peak), weight, np.zeros_like(bias))
        return self.op("Add", self.op("Mul", product, peak), bias)

    def lookup(self, table: Floats, rows: str) -> str:
        if not self._int8:
            return self.op("Gather", table, rows)
        steps, scales = _quantise_rows(table)
        picked = self.op("Cast", self.op("Gather", steps, rows), to=onnx.TensorProto.FLOAT)
        return self.op("Mul", picked, self.op("Gather", scales[:, None], rows))

    def serialise(self, outputs: Mapping[str, str]) -> bytes:
        renames = [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        results = [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in outputs]
        graph = helper.make_graph(
            self._nodes + renames, "cutline", self._inputs, results, self._constants
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        return bytes(model.SerializeToString())

    def _constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _quantise_rows(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / 127
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
