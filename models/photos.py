"""The labelled photos of the evaluation data."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from nltk.stem import PorterStemmer
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from cutline.arrays import Floats, Mask
from cutline.runtime.dinov2 import GRID

VOID = 255
COCO_OBJECTS = 80

_STEMMER = PorterStemmer()


class _CocoObject(msgspec.Struct):
    label: str
    box: list[float]


class _CocoRow(msgspec.Struct):
    image: str
    sample: str
    captions: list[str]
    objects: list[_CocoObject]


@dataclass(frozen=True)
class Photo:
    path: Path
    objects: frozenset[str] = frozenset()
    captions: tuple[str, ...] = ()
    is_general: bool = True
    """False for the COCO photos that were picked for showing people."""
    boxes: tuple[tuple[str, list[float]], ...] = ()

    def image(self) -> Image.Image:
        return Image.open(self.path).convert("RGB")

    def mask(self) -> NDArray[np.uint8] | None:
        path = self.path.parent.parent / "masks" / f"{self.path.stem}.png"
        return np.asarray(Image.open(path)) if path.exists() else None

    def true_regions(self) -> Iterator[tuple[int, Floats]]:
        """The class and the grid weights of each connected region over 1% of the image."""
        mask = self.mask()
        for number in np.setdiff1d(mask, [VOID]) if mask is not None else ():
            components, count = ndimage.label(mask == number)
            for region in (components == n for n in range(1, count + 1)):
                if region.mean() > 0.01:
                    yield int(number), on_grid(region)


class WebImage(msgspec.Struct):
    """An image of a page in `pages/styled`."""

    page: str
    index: int
    image: str
    reference: str
    facts: list[list[str]]
    """Groups of words for what it shows, the main subject first."""
    absent: list[str]
    is_held_out: bool = False
    """True for every second site, on which nothing is fitted."""

    @property
    def path(self) -> Path:
        return Path(self.image)


def web_images(data: Path) -> list[WebImage]:
    folder = data / "photos" / "webimages"
    rows = msgspec.json.Decoder(WebImage).decode_lines((folder / "labels.jsonl").read_bytes())
    sites = sorted({row.page.partition("__")[0] for row in rows})
    for row in rows:
        row.image = str(folder / "images" / row.image)
        row.is_held_out = row.page.partition("__")[0] in sites[1::2]
    return rows


def has_any(text: str, phrases: Iterable[str]) -> bool:
    """As whole words, by their stems."""
    stems = _stems(text)
    return any(_stems(phrase) in stems for phrase in phrases)


def _stems(text: str) -> str:
    words = re.findall(r"\w+", text)
    return f" {' '.join(map(_STEMMER.stem, words))} "


def is_same_box(first: Sequence[float], second: Sequence[float]) -> bool:
    """Whether two (left, top, width, height) share more than half of their union."""
    ends = (min(first[n] + first[n + 2], second[n] + second[n + 2]) for n in (0, 1))
    width, height = (max(end - max(first[n], second[n]), 0) for n, end in enumerate(ends))
    return 3 * width * height > first[2] * first[3] + second[2] * second[3]


def on_grid(region: Mask) -> Floats:
    shrunk = Image.fromarray(region.astype(np.float32)).resize((GRID, GRID), Image.Resampling.BOX)
    return np.asarray(shrunk, np.float32).ravel()


def coco(data: Path) -> list[Photo]:
    folder = data / "photos" / "coco"
    rows = msgspec.json.Decoder(_CocoRow).decode_lines((folder / "labels.jsonl").read_bytes())
    return [
        Photo(
            folder / "images" / row.image,
            frozenset(found.label for found in row.objects),
            tuple(row.captions),
            row.sample == "general",
            tuple((found.label, found.box) for found in row.objects),
        )
        for row in rows
    ]


def coco_classes(data: Path) -> list[str]:
    """The 80 objects and then the stuff, in plain words: "wall-brick" is "brick wall"."""
    names = (data / "photos" / "coco" / "classes.txt").read_text("utf-8").splitlines()
    parts = ([word for word in name.split("-") if word not in ("other", "stuff")] for name in names)
    return [" ".join(words if words[0] == "window" else words[::-1]) for words in parts]
