"""A small writer of ONNX graphs, with the layers that transformers are made of."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from onnx.external_data_helper import set_external_data

from cutline.arrays import Floats

Shape = list[int | str]

_RUNTIME_DOMAIN = "com.microsoft"
_RUNTIME_OPERATORS = {
    "DynamicQuantizeMatMul", "FastGelu", "GroupQueryAttention", "MatMulNBits",
    "MultiHeadAttention", "QuickGelu",
}  # fmt: skip
_BLOCK = 64
_PAGE = 1 << 14


class Graph:
    """Each method adds nodes and returns the name of their result."""

    def __init__(self, path: Path, *, int8: bool, blockwise: bool = False) -> None:
        """`blockwise` int8 is slower on many tokens, but bears the outliers of language models."""
        self._path, self._weights = path, path.with_suffix(".weights")
        self._weights.unlink(missing_ok=True)
        self._int8 = int8
        self._blockwise = blockwise
        self._inputs: list[onnx.ValueInfoProto] = []
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def input(self, name: str, shape: Shape, dtype: type[np.generic] = np.float32) -> str:
        element_type = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._inputs.append(helper.make_tensor_value_info(name, element_type, shape))
        return name

    def op(self, operator: str, *operands: str | NDArray[Any], **attributes: Any) -> str:
        return self.ops(1, operator, *operands, **attributes)[0]

    def ops(
        self, count: int, operator: str, *operands: str | NDArray[Any], **attributes: Any
    ) -> list[str]:
        """For an operator with `count` results."""
        names = [x if isinstance(x, str) else self.constant(x) for x in operands]
        results = [f"{operator}_{len(self._nodes)}_{n}" for n in range(count)]
        domain = _RUNTIME_DOMAIN if operator in _RUNTIME_OPERATORS else ""
        self._nodes.append(helper.make_node(operator, names, results, domain=domain, **attributes))
        return results

    @contextmanager
    def exact(self) -> Iterator[None]:
        """Keep the layers that are added meanwhile in fp32."""
        int8, self._int8 = self._int8, False
        yield
        self._int8 = int8

    def linear(self, x: str, weight: Floats, bias: Floats | None = None) -> str:
        """`x @ weight.T + bias`."""
        if self._int8 and not self._blockwise:
            steps, scales = quantise_rows(weight)
            offset = "" if bias is None else bias
            return self.op("DynamicQuantizeMatMul", x, steps.T, scales, "", offset)
        product = self._block_product(x, weight) if self._int8 else self.op("MatMul", x, weight.T)
        return product if bias is None else self.op("Add", product, bias)

    def linear_per_token(self, x: str, weight: Floats, bias: Floats) -> str:
        """A linear layer after a GELU, where a few tokens are far larger than the rest.

        The runtime quantises all tokens with one scale, which would round the ordinary ones to
        nothing. So each token is divided by its own peak first, and multiplied by it afterwards.
        """
        if not self._int8 or self._blockwise:
            return self.linear(x, weight, bias)
        peak = self.op("ReduceMax", x, axes=[-1])
        peak = self.op("Max", peak, np.array(0.5, np.float32))
        product = self.linear(self.op("Div", x, peak), weight)
        return self.op("Add", self.op("Mul", product, peak), bias)

    def lookup(self, table: Floats, rows: str) -> str:
        if not self._int8:
            return self.op("Gather", table, rows)
        steps, scales = quantise_rows(table)
        picked = self.op("Cast", self.op("Gather", steps, rows), to=onnx.TensorProto.FLOAT)
        return self.op("Mul", picked, self.op("Gather", scales[:, None], rows))

    def save(self, outputs: Mapping[str, str]) -> None:
        renames = [helper.make_node("Identity", [x], [name]) for name, x in outputs.items()]
        results = [helper.make_tensor_value_info(n, onnx.TensorProto.FLOAT, None) for n in outputs]
        graph = helper.make_graph(
            self._nodes + renames, "cutline", self._inputs, results, self._constants
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        self._path.write_bytes(model.SerializeToString())

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant_{len(self._constants)}"
        tensor = numpy_helper.from_array(array, name)
        # Written at once: inside the graph, a model's weights would be in memory four times over.
        if array.nbytes >= _PAGE:
            with self._weights.open("ab") as file:
                file.write(bytes(-file.tell() % _PAGE))
                set_external_data(tensor, self._weights.name, file.tell(), array.nbytes)
                file.write(tensor.raw_data)
            tensor.ClearField("raw_data")
        # A copy, since a message keeps the memory of a field that was cleared.
        self._constants.append(onnx.TensorProto.FromString(tensor.SerializeToString()))
        return name

    def _block_product(self, x: str, weight: Floats) -> str:
        rows, columns = weight.shape
        steps, scales = quantise_rows(weight.reshape(-1, _BLOCK))
        unsigned = (steps.view(np.uint8) ^ 128).reshape(rows, -1, _BLOCK)
        layout = {"K": columns, "N": rows, "bits": 8, "block_size": _BLOCK}
        # At this level of accuracy the input is rounded to int8 too.
        return self.op(
            "MatMulNBits", x, unsigned, scales.reshape(rows, -1), **layout, accuracy_level=4
        )


def quantise_rows(matrix: Floats) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / 127
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
