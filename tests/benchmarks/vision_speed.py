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
from PIL import Image
from transformers import SiglipVisionModel

from cutline.arrays import unit
from cutline.runtime import store, towers
from cutline.runtime.graph import Graph
from cutline.runtime.inputs import SIGLIP_INPUT
from cutline.runtime.manifest import manifest
from cutline.runtime.sessions import OVERFLOW_PROBE, Session
from cutline.vision.sight import Eyes
from tests.benchmarks.timing import side_by_side, unseen


def opened(content):
    return Image.open(io.BytesIO(content)).convert("RGB")


def in_fp32(reference):
    """The same graph as Cutline's, with its fused operators, but not quantised."""
    weights = {
        f"vision_model.{n.removeprefix('vision_model.')}": w.numpy()
        for n, w in reference.state_dict().items()
    }
    with TemporaryDirectory() as folder:
        shutil.copy(store.ensure("siglip") / OVERFLOW_PROBE, folder)
        path = Path(folder, "image.onnx")
        path.write_bytes(towers.siglip_image(Graph(int8=False), weights))
        return Session(path)


def main(data):
    pinned = manifest()["siglip"]
    reference = SiglipVisionModel.from_pretrained(pinned.source, revision=pinned.revision).eval()
    eyes, fp32 = Eyes(), in_fp32(reference)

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
        "Cutline's embedding": lambda content: eyes.encoders.embed(opened(content))[0],
        "fp32 ONNX embedding": lambda content: fp32.run(SIGLIP_INPUT.patches(opened(content))),
        "transformers' embedding": transformers,
        "Cutline's whole pass": lambda content: eyes.look(unseen(content)),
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
