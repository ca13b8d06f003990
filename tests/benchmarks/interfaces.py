"""Each interface on small and large inputs, and the start of a process.

python -m tests.benchmarks.interfaces DATA_FOLDER [start|sizes|bulk]
"""

import os
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import cutline
from cutline.api import with_shared_engine
from cutline.engine import Engine
from cutline.pipeline import describe_page
from cutline.records import Request
from cutline.runtime.siglip import SigLIP
from cutline.server import client, remote
from cutline.sources.opener import Opener
from tests.benchmarks.inputs import own_daemon, write_inputs
from tests.benchmarks.timing import side_by_side
from tests.support import CUTLINE

PINNED = SigLIP
TRANSFORMERS = f"""
import sys, numpy, torch
from PIL import Image
from transformers import SiglipVisionModel
model = SiglipVisionModel.from_pretrained("{PINNED.SOURCE}", revision="{PINNED.REVISION}", local_files_only=True)
pixels = numpy.asarray(Image.open(sys.argv[1]).convert("RGB").resize((224, 224)), "float32") / 127.5 - 1
with torch.inference_mode():
    model(torch.from_numpy(pixels).permute(2, 0, 1)[None])
"""
SIZES = ("icon.png", "photo.jpg", "40-megapixels.jpg", "500-images.html", "100000-elements.html")


def run(*command):
    subprocess.run(command, check=True, capture_output=True)


def seconds(work):
    start = time.perf_counter()
    work()
    return f"{time.perf_counter() - start:.2f} s"


def start(folder):
    """The transformers script needs `vision_speed` to have fetched its weights."""
    script = Path(sys.executable).with_name("cutline")
    rivals = {
        "bare Python": lambda _: run(sys.executable, "-c", ""),
        "cutline --help": lambda _: run(script, "--help"),
        "cutline describe": lambda photo: run(script, "describe", photo),
        "transformers script": lambda photo: run(sys.executable, "-c", TRANSFORMERS, photo),
    }
    named = shutil.copy(folder / "photo.jpg", folder / "holiday-snap.jpg")
    for name, (taken, with_words) in side_by_side(rivals, [folder / "0.jpg", named]).items():
        print(f"{name}: {taken:.0f} ms; with words in the file's name {with_words:.0f} ms")


def sizes(folder):
    cutline.describe(folder / "100000-elements.html", render=False)
    for path in (folder / name for name in SIZES):
        command = partial(run, *CUTLINE, "describe", path)
        with_shared_engine(Engine.forget)
        times = {
            "CLI, cold": seconds(command),
            "Python, warm": seconds(partial(cutline.describe, path)),
        }
        with (
            own_daemon() as (port, _),
            Opener(render=True) as opener,
            opener.open(str(path)) as page,
        ):
            times["CLI with a daemon"] = seconds(command)
            client.call(port, "POST", "/v1/forget", {"all": True})
            times["HTTP"] = seconds(
                partial(list, describe_page(page, Request(), remote.connect().describe_images))
            )
        print(path.name, times, flush=True)


def bulk(folder):
    for depth in ("captions", "facets"):
        command = [*CUTLINE, "describe", folder / "1000-pages.warc.gz", "--json", "--depth", depth]
        print(f"1,000 pages at depth {depth}: {seconds(partial(run, *command))}", flush=True)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        os.environ["CUTLINE_HOME"] = scratch
        write_inputs(Path(scratch), Path(sys.argv[1]))
        for part in (start, sizes, bulk):
            if part.__name__ in sys.argv[2:] or not sys.argv[2:]:
                part(Path(scratch))
