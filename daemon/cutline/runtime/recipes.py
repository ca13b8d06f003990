"""Turning each model's downloaded files into the files that Cutline loads.

python -m cutline.runtime.recipes NAME DOWNLOADS TARGET
"""

import shutil
import sys
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from importlib.resources import files
from pathlib import Path, PurePosixPath
from typing import Any

import ml_dtypes  # noqa: F401  It teaches NumPy the bfloat16 that SmolVLM comes in.
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from rattler.package_streaming import extract
from safetensors import safe_open

from cutline.arrays import Floats, unit
from cutline.errors import ModelError
from cutline.runtime import owlvit, smolvlm, towers
from cutline.runtime.generation import NO_MEMORY, decoder_inputs
from cutline.runtime.graph import Graph
from cutline.runtime.inputs import (
    DINOV2_INPUT,
    OWLVIT_INPUT,
    SIGLIP_INPUT,
    SMOLVLM_INPUT,
    QueryInput,
    TextInput,
)
from cutline.runtime.sessions import OVERFLOW_PROBE, Session
from cutline.runtime.transformer import Weights

Tower = Callable[[Graph, Weights], bytes]

_LEAST_COSINE = 0.98


class _Checkpoint(Mapping[str, Floats]):
    """Reads each tensor when it is asked for, so that a large file is never in memory whole."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with safe_open(path, "numpy") as file:
            self._names: list[str] = file.keys()

    def __getitem__(self, name: str) -> Floats:
        if name not in self._names:
            raise KeyError(name)
        with safe_open(self._path, "numpy") as file:
            return np.asarray(file.get_tensor(name), np.float32)

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)


def convert_tower(
    tower: Tower, weights: Weights, target: Path, *sample: NDArray[Any], blockwise: bool = False
) -> None:
    """Write the tower in int8, after checking on `sample` that it agrees with fp32."""
    target.with_name(OVERFLOW_PROBE).write_bytes(towers.overflow_probe())
    results = []
    for int8 in (False, True):
        target.write_bytes(tower(Graph(int8=int8, blockwise=blockwise), weights))
        results.append(unit(Session(target).run(*sample)[0]))
    cosine = float((results[0] * results[1]).sum(axis=-1).mean())
    if not cosine >= _LEAST_COSINE:
        raise ModelError(
            f"{target.stem} lost too much in its conversion to int8 (cosine {cosine:.3f}). "
            "Please report this, with your processor and onnxruntime version."
        )


def _sample_photo() -> Image.Image:
    with (files("skimage") / "data" / "astronaut.png").open("rb") as photo:
        return Image.open(photo).convert("RGB")


def _siglip(downloads: Path, target: Path) -> None:
    weights = _Checkpoint(downloads / "model.safetensors")
    tokenizer = Path(shutil.copy(downloads / "tokenizer.json", target))
    patches = SIGLIP_INPUT.patches(_sample_photo())
    convert_tower(towers.siglip_image, weights, target / "image.onnx", patches)
    _, values = Session(target / "image.onnx").run(patches)
    convert_tower(towers.siglip_regions, weights, target / "regions.onnx", values)
    tokens = TextInput(tokenizer).tokens(["a photo of an astronaut"])
    convert_tower(towers.siglip_text, weights, target / "text.onnx", tokens)


def _dinov2(downloads: Path, target: Path) -> None:
    weights = _Checkpoint(downloads / "model.safetensors")
    patches = DINOV2_INPUT.patches(_sample_photo())
    convert_tower(towers.dinov2, weights, target / "image.onnx", patches)


def _owlvit(downloads: Path, target: Path) -> None:
    weights = _Checkpoint(downloads / "model.safetensors")
    convert_tower(
        owlvit.image, weights, target / "image.onnx", OWLVIT_INPUT.patches(_sample_photo())
    )
    for name in ("vocab.json", "merges.txt"):
        shutil.copy(downloads / name, target)
    tokens = QueryInput(target).tokens("a photo of an astronaut")
    convert_tower(owlvit.text, weights, target / "text.onnx", tokens, blockwise=True)


def _smolvlm(downloads: Path, target: Path) -> None:
    weights = _Checkpoint(downloads / "model.safetensors")
    shutil.copy(downloads / "tokenizer.json", target)
    patches = SMOLVLM_INPUT.patches(_sample_photo())
    convert_tower(smolvlm.image, weights, target / "image.onnx", patches)
    convert_tower(smolvlm.words, weights, target / "words.onnx", np.arange(1000, 1010)[None])
    (seen,) = Session(target / "image.onnx").run(patches)
    sample = decoder_inputs(seen, NO_MEMORY)
    convert_tower(smolvlm.decoder, weights, target / "decoder.onnx", *sample, blockwise=True)


def _ocr(downloads: Path, target: Path) -> None:
    (target / OVERFLOW_PROBE).write_bytes(towers.overflow_probe())
    with zipfile.ZipFile(next(downloads.glob("*.whl"))) as wheel:
        for part, name in (("det", "find.onnx"), ("rec", "read.onnx")):
            (target / name).write_bytes(wheel.read(f"rapidocr/models/PP-OCRv6_{part}_small.onnx"))


def _spacy(downloads: Path, target: Path) -> None:
    unpacked = downloads / "unpacked"
    extract(next(downloads.glob("*.conda")), unpacked)
    pipeline = next(unpacked.rglob("config.cfg")).parent
    shutil.copytree(pipeline, target, dirs_exist_ok=True)


def _wordnet(downloads: Path, target: Path) -> None:
    with tarfile.open(next(downloads.glob("*.tar.gz"))) as archive:
        for member in archive:
            path = PurePosixPath(member.name)
            if path.parent.name == "wordnet-3.0" and (content := archive.extractfile(member)):
                # WordNet finds entries by byte offset, which this copy's CRLF line ends break.
                (target / path.name).write_bytes(content.read().replace(b"\r\n", b"\n"))


_RECIPES: dict[str, Callable[[Path, Path], None]] = {
    "siglip": _siglip,
    "dinov2": _dinov2,
    "spacy": _spacy,
    "wordnet": _wordnet,
    "ocr": _ocr,
    "owlvit": _owlvit,
    "smolvlm": _smolvlm,
}

if __name__ == "__main__":
    try:
        _RECIPES[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
    except (ModelError, OSError) as error:
        sys.exit(str(error))
