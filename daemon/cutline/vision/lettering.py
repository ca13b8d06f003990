"""The text in an image: one model marks where lines are, and another spells each out."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from cutline.arrays import Floats
from cutline.runtime import store
from cutline.runtime.sessions import Session
from cutline.vision.reading_order import TextLine, in_reading_order

# Areas in pixels at which lines are sought. Small print needs enlarging; a glance settles
# whether a photo has any text at all.
_GLANCE, _LEAST_AREA, _MOST_AREA = 320 * 320, 300 * 300, 1280 * 900
_ENLARGEMENT = 1.25
_STRIDE = 32
_LONGEST_SIDE = 2560
_INK, _SURE_OF_LINE, _SURE_OF_SPELLING = 0.3, 0.5, 0.85
# The model marks a line's core. Its margin is this times the core's area over its perimeter.
_MARGIN = 1.6
_LINE_HEIGHT, _WIDEST_LINE = 48, 3200
_MOST_LINES = 300
_LEVEL = 0.02


@dataclass(frozen=True)
class _Strip:
    """A tilted rectangle in the image's pixels."""

    centre: Floats
    along: Floats
    across: Floats
    """From the centre to the middle of the right side, and of the bottom."""

    @property
    def corners(self) -> Floats:
        """Anticlockwise from the top left."""
        signs = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
        return np.asarray(self.centre + signs @ [self.along, self.across])


class TextReader:
    def __init__(self) -> None:
        folder = store.ensure("ocr")
        self._finder, self._speller = Session(folder / "find.onnx"), Session(folder / "read.onnx")
        self._alphabet = ["", *self._speller.metadata("character").rstrip("\n").split("\n"), " "]

    def has_text(self, image: Image.Image) -> bool:
        return bool(_strips(self._ink(image, min(_GLANCE, _area_for(image))), image.size))

    def read(self, image: Image.Image) -> list[TextLine]:
        strips = _strips(self._ink(image, _area_for(image)), image.size)
        strips.sort(key=lambda strip: -np.hypot(*strip.across))
        lines = (self._line(image, strip) for strip in strips[:_MOST_LINES])
        return in_reading_order([line for line in lines if line])

    def _ink(self, image: Image.Image, area: float) -> Floats:
        """How likely each point is to lie in the core of a line."""
        scale = min((area / (image.width * image.height)) ** 0.5, _LONGEST_SIDE / max(image.size))
        width, height = (max(round(side * scale / _STRIDE), 1) * _STRIDE for side in image.size)
        resized = image.resize((width, height), Image.Resampling.BILINEAR)
        return np.asarray(self._finder.run(_planes(resized))[0][0, 0])

    def _line(self, image: Image.Image, strip: _Strip) -> TextLine | None:
        text, confidence = self._spell(image, strip)
        length, height = np.hypot(*strip.along), np.hypot(*strip.across)
        if height > 1.5 * length:  # It may run upwards, as on a chart's axis, or downwards.
            turned = [
                _Strip(strip.centre, -way * strip.across, way * strip.along) for way in (1, -1)
            ]
            attempts = [(text, confidence), *(self._spell(image, way) for way in turned)]
            text, confidence = max(
                attempts, key=lambda attempt: attempt[1] * len(attempt[0]) ** 0.2
            )
            height = length
        if confidence < _SURE_OF_SPELLING or not any(map(str.isalnum, text)):
            return None
        (left, top), (right, bottom) = strip.corners.min(axis=0), strip.corners.max(axis=0)
        return TextLine(text, confidence, left, top, right, bottom, 2 * float(height))

    def _spell(self, image: Image.Image, strip: _Strip) -> tuple[str, float]:
        length, height = (max(round(2 * np.hypot(*v)), 1) for v in (strip.along, strip.across))
        corners = np.clip(strip.corners, 0, image.size).ravel().tolist()
        level = image.transform(
            (length, height), Image.Transform.QUAD, corners, Image.Resampling.BICUBIC
        )
        width = int(np.clip(_LINE_HEIGHT * length / height, 16, _WIDEST_LINE))
        planes = _planes(level.resize((width, _LINE_HEIGHT), Image.Resampling.BILINEAR))
        (chances,) = self._speller.run(np.pad(planes, [(0, 0)] * 3 + [(0, 16)]))[0]
        likeliest = chances.argmax(axis=1)
        # A letter lasts for several steps, and a blank parts it from the next of its kind.
        steps = np.flatnonzero((likeliest != 0) & (np.diff(likeliest, prepend=0) != 0))
        text = "".join(self._alphabet[letter] for letter in likeliest[steps]).strip()
        return text, float(chances[steps, likeliest[steps]].mean()) if text else 0.0


def _area_for(image: Image.Image) -> float:
    return float(np.clip(image.width * image.height * _ENLARGEMENT**2, _LEAST_AREA, _MOST_AREA))


def _planes(image: Image.Image) -> Floats:
    """Both models take blue, green and red, from -1 to 1."""
    return np.asarray(image, np.float32).transpose(2, 0, 1)[None, ::-1] / 127.5 - 1


def _strips(ink: Floats, size: tuple[int, int]) -> list[_Strip]:
    cores, _ = ndimage.label(ndimage.binary_dilation(ink > _INK, np.ones((2, 2))), np.ones((3, 3)))
    to_image = np.divide(size, ink.shape[::-1])
    strips = []
    for rows, columns in ndimage.value_indices(cores, ignore_value=0).values():
        if ink[rows, columns].mean() >= _SURE_OF_LINE and min(np.ptp(rows), np.ptp(columns)) >= 3:
            strips.append(_strip_around((np.column_stack([columns, rows]) + 0.5) * to_image))
    return strips


def _strip_around(points: Floats) -> _Strip:
    spreads, directions = np.linalg.eigh(np.cov(points.T))
    along = directions[:, np.abs(directions[0]).argmax()]
    if spreads[1] < 4 * spreads[0] or abs(along[1]) < _LEVEL * (spreads[1] < 100 * spreads[0]):
        along = np.array([1.0, 0.0])  # A short word shows no direction.
    along = along * np.sign(along[0])
    axes = np.array([along, [-along[1], along[0]]])
    turned = points @ axes.T
    low, high = turned.min(axis=0), turned.max(axis=0)
    sides = high - low
    reach = sides / 2 + _MARGIN * sides.prod() / (2 * sides.sum())
    return _Strip((low + high) / 2 @ axes, reach[0] * axes[0], reach[1] * axes[1])
