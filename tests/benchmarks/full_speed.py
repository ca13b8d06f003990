"""The sentence and the whole of depth "full", against the same model in transformers.

python -m tests.benchmarks.full_speed DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor

from cutline.api import describe_open_page
from cutline.engine import Engine
from cutline.page.snapshot import lone_image
from cutline.records import Request
from cutline.runtime.smolvlm import SmolVLM
from cutline.sources.page import OpenPage
from cutline.vision import captioning
from tests.benchmarks.timing import side_by_side, unseen

CHAT = [
    {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": captioning.PROMPT}]}
]


def in_transformers(dtype):
    """One 512 px tile, the same request, and a stop at the first full stop."""
    pinned = SmolVLM
    where = {"pretrained_model_name_or_path": pinned.SOURCE, "revision": pinned.REVISION}
    processor = AutoProcessor.from_pretrained(**where, do_image_splitting=False)
    model = AutoModelForImageTextToText.from_pretrained(**where, dtype=dtype).eval()
    prompt = processor.apply_chat_template(CHAT, add_generation_prompt=True)
    ends = processor.tokenizer.convert_tokens_to_ids([".", "<end_of_utterance>"])

    def sentence(path):
        inputs = processor(text=prompt, images=[Image.open(path)], return_tensors="pt").to(dtype)
        return model.generate(**inputs, max_new_tokens=40, do_sample=False, eos_token_id=ends)

    return sentence


def main(data):
    engine = Engine()

    def sentence(path):
        return captioning.drafts(engine.analyse(unseen(path.read_bytes())), None, [])

    def whole(path):
        content = unseen(path.read_bytes())
        page = OpenPage(lone_image(path.resolve().as_uri()), lambda *_: content, asked=0)
        return describe_open_page(engine, "", page, Request("full"))

    rivals = {
        "Cutline's drafts": sentence,
        "Cutline at depth full": whole,
        "transformers, float32": in_transformers(torch.float32),
        "transformers, bfloat16": in_transformers(torch.bfloat16),
    }
    paths = sorted((data / "photos" / "coco" / "images").iterdir())[::40]
    for name, times in side_by_side(rivals, paths, rounds=1).items():
        print(f"{name}: {np.median(times):.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
