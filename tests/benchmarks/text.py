"""Reading the text in images, against RapidOCR's defaults.

python -m tests.benchmarks.text DATA_FOLDER
"""

import json
import re
import sys
from collections import Counter
from pathlib import Path

from cutline.engine import Engine
from cutline.runtime.ppocr import PPOCR
from cutline.vision.decoding import DETAILED_SIDE, decode
from cutline.vision.ocr import read_lines
from tests.benchmarks.timing import side_by_side


def bag(texts):
    return Counter(re.findall(r"\w+", " ".join(texts).lower()))


def samples(data):
    folder = data / "photos" / "textimages"
    rows = map(json.loads, (folder / "labels.jsonl").read_text("utf-8").splitlines())
    return {
        (folder / "images" / row["image"]).read_bytes(): bag(word["text"] for word in row["words"])
        for row in rows
    }


def word_f1(found, truths):
    right = sum((ours & truth).total() for ours, truth in zip(found, truths, strict=True))
    return 2 * right / sum(words.total() for words in [*found, *truths])


def main(data):
    from rapidocr import RapidOCR

    model, truths = Engine().store.open(PPOCR), samples(data)
    rival = RapidOCR(params={"Global.log_level": "error"})
    rivals = {
        "Cutline": lambda c: [
            line.text for line in read_lines(model, decode(c, DETAILED_SIDE).image)
        ],
        "RapidOCR": lambda content: rival(content).txts or [],
    }
    found = {name: {} for name in rivals}
    recording = {
        name: lambda content, name=name: found[name].update({content: bag(rivals[name](content))})
        for name in rivals
    }
    for name, times in side_by_side(recording, list(truths), rounds=1).items():
        score = word_f1([found[name][content] for content in truths], truths.values())
        print(f"{name}: word F1 {score:.3f}, mean {times.mean():.0f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
