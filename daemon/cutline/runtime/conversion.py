"""Converting a model's downloaded files, with the checks that all models share.

python -m cutline.runtime.conversion NAME DOWNLOADS TARGET
"""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from importlib.resources import files
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  It teaches NumPy the bfloat16 that some checkpoints come in.
import numpy as np
from PIL import Image
from safetensors import safe_open

from cutline.arrays import Floats, unit
from cutline.errors import ModelError
from cutline.runtime.catalog import MODELS
from cutline.runtime.graph import Graph, quantise_rows
from cutline.runtime.sessions import OVERFLOW_PROBE, PROBE_WIDTH

_LEAST_COSINE = 0.98
_ROWS_AT_ONCE = 10_000


class Checkpoint:
    """Reads each tensor when it is asked for, so that a large file is never in memory whole."""

    def __init__(self, folder: Path) -> None:
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self._path = folder / "model.safetensors"
        with safe_open(self._path, "numpy") as file:
            self.names = frozenset(file.keys())

    def __getitem__(self, name: str) -> Floats:
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)


@dataclass
class Conversion:
    downloads: Path
    target: Path

    @cached_property
    def photo(self) -> Image.Image:
        """To try a graph on."""
        with (files("skimage") / "data" / "astronaut.png").open("rb") as photo:
            return Image.open(photo).convert("RGB")

    def add_graph(
        self,
        name: str,
        build: Callable[[Graph, Checkpoint], None],
        trial: Callable[[], Floats],
        *,
        blockwise: bool = False,
    ) -> None:
        """Write a graph in int8, if `trial` then gives much the same as it does in fp32."""
        self.add_overflow_probe()
        results = []
        for int8 in (False, True):
            graph = Graph(self.target / f"{name}.onnx", int8=int8, blockwise=blockwise)
            build(graph, Checkpoint(self.downloads))
            results.append(unit(trial()))
        if not (cosine := float((results[0] * results[1]).sum(axis=-1).mean())) >= _LEAST_COSINE:
            raise ModelError(
                f"{name} lost too much in its conversion to int8 (cosine {cosine:.3f}). "
                "Please report this, with your processor and onnxruntime version."
            )

    def add_table(self, name: str, tensor: str) -> None:
        """Write token vectors in int8, a slice at a time."""
        with safe_open(self.downloads / "model.safetensors", "numpy") as file:
            vectors = file.get_slice(tensor)
            count, width = vectors.get_shape()
            table = np.empty(count, [("steps", np.int8, (width,)), ("scale", np.float32, (1,))])
            for start in range(0, count, _ROWS_AT_ONCE):
                rows = slice(start, min(start + _ROWS_AT_ONCE, count))
                steps, scales = quantise_rows(np.asarray(vectors[rows], np.float32))
                table["steps"][rows], table["scale"][rows, 0] = steps, scales
        np.save(self.target / f"{name}.npy", table)

    def add_overflow_probe(self) -> None:
        """An int8 product with the largest weights: ones in, ones out, unless the sums saturate."""
        graph = Graph(self.target / OVERFLOW_PROBE, int8=True)
        weight = np.full((PROBE_WIDTH, PROBE_WIDTH), 1 / PROBE_WIDTH, np.float32)
        product = graph.linear(graph.input("x", [PROBE_WIDTH, PROBE_WIDTH]), weight)
        graph.save({"y": product})


if __name__ == "__main__":
    model = next(model for model in MODELS if sys.argv[1] == model.NAME)
    try:
        model.convert(Conversion(Path(sys.argv[2]), Path(sys.argv[3])))
    except (ModelError, OSError) as error:
        sys.exit(str(error))
