"""OCR: from the detector's map to lines of text in reading order."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from cutline.arrays import Floats
from cutline.runtime.ppocr import PPOCR
from cutline.vision.reading_order import TextLine, in_reading_order

# Areas in pixels at which lines are sought. Small print needs enlarging; a quick pass settles
# whether a photo has any text at all.
_QUICK_AREA, _LEAST_AREA, _MOST_AREA = 320 * 320, 300 * 300, 1280 * 900
_ENLARGEMENT = 1.25
_LONGEST_SIDE = 2560
_INK, _SURE_OF_LINE, _SURE_OF_TEXT = 0.3, 0.5, 0.85
# The model marks a line's core. Its margin is this times the core's area over its perimeter.
_MARGIN = 1.6
_MOST_LINES = 300
_LEVEL = 0.02


@dataclass(frozen=True)
class _TextBox:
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

    def cut_from(self, image: Image.Image) -> Image.Image:
        length, height = (max(round(2 * np.hypot(*v)), 1) for v in (self.along, self.across))
        quad = np.clip(self.corners, 0, image.size).ravel().tolist()
        size, how = (length, height), Image.Resampling.BICUBIC
        return image.transform(size, Image.Transform.QUAD, quad, how)


def has_text(model: PPOCR, image: Image.Image) -> bool:
    return bool(_detect(model, image, min(_QUICK_AREA, _area_for(image))))


def read_lines(model: PPOCR, image: Image.Image) -> list[TextLine]:
    boxes = sorted(_detect(model, image, _area_for(image)), key=lambda box: -np.hypot(*box.across))
    lines = (_line(model, image, box) for box in boxes[:_MOST_LINES])
    return in_reading_order([line for line in lines if line])


def _line(model: PPOCR, image: Image.Image, box: _TextBox) -> TextLine | None:
    length, height = np.hypot(*box.along), np.hypot(*box.across)
    ways = [box]
    if height > 1.5 * length:  # It may run upwards, as on a chart's axis, or downwards.
        ways += [_TextBox(box.centre, -way * box.across, way * box.along) for way in (1, -1)]
        height = length
    attempts = (model.recognise(way.cut_from(image)) for way in ways)
    text, confidence = max(attempts, key=lambda attempt: attempt[1] * len(attempt[0]) ** 0.2)
    if confidence < _SURE_OF_TEXT or not any(map(str.isalnum, text)):
        return None
    (left, top), (right, bottom) = box.corners.min(axis=0), box.corners.max(axis=0)
    return TextLine(text, confidence, left, top, right, bottom, 2 * float(height))


def _area_for(image: Image.Image) -> float:
    return float(np.clip(image.width * image.height * _ENLARGEMENT**2, _LEAST_AREA, _MOST_AREA))


def _detect(model: PPOCR, image: Image.Image, area: float) -> list[_TextBox]:
    scale = min((area / (image.width * image.height)) ** 0.5, _LONGEST_SIDE / max(image.size))
    ink = model.detect(image, scale)
    cores, _ = ndimage.label(ndimage.binary_dilation(ink > _INK, np.ones((2, 2))), np.ones((3, 3)))
    to_image = np.divide(image.size, ink.shape[::-1])
    boxes = []
    for rows, columns in ndimage.value_indices(cores, ignore_value=0).values():
        if ink[rows, columns].mean() >= _SURE_OF_LINE and min(np.ptp(rows), np.ptp(columns)) >= 3:
            boxes.append(_box_around((np.column_stack([columns, rows]) + 0.5) * to_image))
    return boxes


def _box_around(points: Floats) -> _TextBox:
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
    return _TextBox((low + high) / 2 @ axes, reach[0] * axes[0], reach[1] * axes[1])
