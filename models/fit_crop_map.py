"""Fits `tables/crop-map.npz` on random crops of COCO photos. It needs no labels.

python -m models.fit_crop_map DATA_FOLDER
"""

import sys
from dataclasses import asdict
from pathlib import Path

import numpy as np

from cutline import folders
from cutline.arrays import Floats
from cutline.engine import Engine
from cutline.vision.crop_map import CropMap
from cutline.vision.models import VisionModels
from models import photos

_CROPS_PER_PHOTO = 12
_STEPS = 14
_RIDGE = 4.0


def samples(models: VisionModels, photo: photos.Photo, chance: np.random.Generator) -> list[Floats]:
    """For some crops: their pooled vectors, the whole image's embedding, and their own."""
    image, masks, targets = photo.image(), [], []
    for _ in range(_CROPS_PER_PHOTO):
        width, height = np.clip(chance.integers(3, 10) + chance.integers(-1, 2, 2), 3, 10)
        left = np.clip(chance.integers(-1, _STEPS + 2 - width), 0, _STEPS - width)
        top = np.clip(chance.integers(-1, _STEPS + 2 - height), 0, _STEPS - height)
        mask = np.zeros((_STEPS, _STEPS), bool)
        mask[top : top + height, left : left + width] = True
        masks.append(photos.on_grid(mask))
        corners = np.array([left, top, left + width, top + height]) * (image.size * 2) / _STEPS
        targets.append(models.siglip.embed_image(image.crop(tuple(corners.round())))[0])
    features = models.analyse(photo.path.read_bytes()).features
    parts, tokens = features.pooled(models.siglip, np.array(masks))
    return [parts, tokens, np.tile(features.whole, (len(masks), 1)), np.array(targets)]


def fit(parts: Floats, tokens: Floats, wholes: Floats, targets: Floats) -> CropMap:
    means = [array.mean(axis=0) for array in (parts, tokens, wholes, targets)]
    parts, tokens, wholes, targets = (
        array - mean for array, mean in zip((parts, tokens, wholes, targets), means, strict=True)
    )
    part_weight, whole_weight = np.linalg.lstsq(
        np.c_[parts.ravel(), wholes.ravel()], targets.ravel()
    )[0]
    rest = targets - part_weight * parts - whole_weight * wholes
    from_tokens = np.linalg.solve(
        tokens.T @ tokens + _RIDGE * np.eye(tokens.shape[1]), tokens.T @ rest
    )
    offset = means[3] - part_weight * means[0] - whole_weight * means[2] - means[1] @ from_tokens
    return CropMap(part_weight, whole_weight, from_tokens.astype(np.float32), offset)


def main(data: Path) -> None:
    models, chance = VisionModels(Engine().store), np.random.default_rng(0)
    rows = [samples(models, photo, chance) for photo in photos.coco(data)]
    fitted = fit(*(np.concatenate(column) for column in zip(*rows, strict=True)))
    arrays = {name: np.asarray(value, np.float16) for name, value in asdict(fitted).items()}
    np.savez(folders.table("crop-map.npz"), allow_pickle=False, **arrays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
