"""The image embedding and the whole vision pass, against fp32 ONNX and against transformers.

pip install -e '.[benchmarks]'
python -m tests.benchmarks.vision_speed DATA_FOLDER
"""

import io
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from PIL import Image
from transformers import SiglipVisionModel

from cutline.arrays import unit
from cutline.engine import Engine
from cutline.records import Request
from cutline.runtime.conversion import Checkpoint, Conversion
from cutline.runtime.graph import Graph
from cutline.runtime.siglip import SigLIP, image_graph
from cutline.vision import readers
from tests.benchmarks.timing import side_by_side, unseen


def opened(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def in_fp32(folder):
    """The same graph as Cutline's, with its fused operators, but not quantised."""
    for name in ("config.json", "model.safetensors"):
        shutil.copy(hf_hub_download(SigLIP.SOURCE, name, revision=SigLIP.REVISION), folder)
    Conversion(folder, folder).add_overflow_probe()
    image_graph(Graph(folder / "image.onnx", int8=False), Checkpoint(folder))
    (model := SigLIP(folder)).load()
    return model


def main(data):
    pinned, engine = SigLIP, Engine()
    reference = SiglipVisionModel.from_pretrained(pinned.SOURCE, revision=pinned.REVISION).eval()
    with TemporaryDirectory() as scratch:
        ours, fp32 = engine.store.open(SigLIP), in_fp32(Path(scratch))

    @torch.inference_mode()
    def transformers(content):
        pixels = (
            np.asarray(opened(content).resize((224, 224), Image.Resampling.BICUBIC), np.float32)
            / 127.5
            - 1
        )
        return unit(
            reference(torch.from_numpy(pixels).permute(2, 0, 1)[None]).pooler_output[0].numpy()
        )

    rivals = {
        "Cutline's embedding": lambda content: ours.embed_image(opened(content))[0],
        "fp32 ONNX embedding": lambda content: fp32.embed_image(opened(content)),
        "transformers' embedding": transformers,
        "Cutline's whole pass": lambda content: readers.read(
            engine.analyse(unseen(content)), Request()
        ),
    }
    photos, graphics = (
        [path.read_bytes() for path in sorted((data / "photos" / name / "images").iterdir())[:40]]
        for name in ("coco", "textimages")
    )
    cosines = [
        rivals["Cutline's embedding"](content) @ transformers(content)
        for content in photos + graphics
    ]
    print(f"cosine to PyTorch: mean {np.mean(cosines):.4f}, least {np.min(cosines):.4f}")
    for name, times in side_by_side(rivals, photos).items():
        print(f"{name}: {np.median(times):.1f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
