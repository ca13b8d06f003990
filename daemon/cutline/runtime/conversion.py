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
from cutline.runtime.graph import Graph
from cutline.runtime.sessions import OVERFLOW_PROBE, PROBE_WIDTH

_LEAST_COSINE = 0.98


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
        build: Callable[[Graph, Checkpoint], bytes],
        trial: Callable[[], Floats],
        *,
        blockwise: bool = False,
    ) -> None:
        """Write a graph in int8, if `trial` then gives much the same as it does in fp32."""
        self.add_overflow_probe()
        results = []
        for int8 in (False, True):
            graph = build(Graph(int8=int8, blockwise=blockwise), Checkpoint(self.downloads))
            (self.target / f"{name}.onnx").write_bytes(graph)
            del graph  # The trial needs its memory.
            results.append(unit(trial()))
        if not (cosine := float((results[0] * results[1]).sum(axis=-1).mean())) >= _LEAST_COSINE:
            raise ModelError(
                f"{name} lost too much in its conversion to int8 (cosine {cosine:.3f}). "
                "Please report this, with your processor and onnxruntime version."
            )

    def add_overflow_probe(self) -> None:
        """An int8 product with the largest weights: ones in, ones out, unless the sums saturate."""
        graph = Graph(int8=True)
        weight = np.full((PROBE_WIDTH, PROBE_WIDTH), 1 / PROBE_WIDTH, np.float32)
        product = graph.linear(graph.input("x", [PROBE_WIDTH, PROBE_WIDTH]), weight)
        (self.target / OVERFLOW_PROBE).write_bytes(graph.serialise({"y": product}))


if __name__ == "__main__":
    model = next(model for model in MODELS if sys.argv[1] == model.NAME)
    try:
        model.convert(Conversion(Path(sys.argv[2]), Path(sys.argv[3])))
    except (ModelError, OSError) as error:
        sys.exit(str(error))
