"""Boxes around the things that a noun names, and how many there are."""

from dataclasses import dataclass
from functools import lru_cache

import msgspec
import numpy as np
from PIL import Image
from scipy.special import expit, logit

from cutline import folders
from cutline.arrays import Floats, unit
from cutline.runtime import store
from cutline.runtime.inputs import OWLVIT_INPUT, QueryInput
from cutline.runtime.sessions import Session

_PROMPTS = ("{}", "a photo of a {}")
_LEAST_SCORE, _SHARE_OF_BEST = 0.08, 0.4
# Asked for a rare thing, the model gives weak boxes to related ones: a rocket for a spacesuit.
_LEAST_IF_RARE = 0.2
# Two boxes are around one thing if they share this much of their union, or of the smaller.
_SAME_THING, _PART_OF_IT = 0.4, 0.75
_MOST_BOXES = 30
_MOST_SQUEEZED = 1.5
_MOST_COUNTED = 8


@dataclass(frozen=True)
class Proposals:
    """One box for each patch, whatever it may hold."""

    corners: Floats
    """Left, top, right and bottom, in fractions of the image."""
    vectors: Floats
    offsets: Floats
    rivals: Floats
    """Each box's logit for the everyday thing that it is most like."""


@dataclass(frozen=True)
class Instances:
    corners: Floats
    scores: Floats
    completeness: float
    """How likely it is that these are all, and each a different one."""


class Queries:
    """Turns nouns into the vectors that boxes are matched with."""

    def __init__(self) -> None:
        folder = store.ensure("owlvit")
        self._input, self._session = QueryInput(folder), Session(folder / "text.onnx")

    def of(self, noun: str) -> Floats:
        tokens = (self._input.tokens(prompt.format(noun)) for prompt in _PROMPTS)
        return unit(np.sum([unit(self._session.run(t)[0][0]) for t in tokens], axis=0))


class Detector:
    def __init__(self) -> None:
        self._session = Session(store.ensure("owlvit") / "image.onnx")
        self._embed = lru_cache(maxsize=6000)(Queries().of)
        with np.load(folders.table("box-queries.npz")) as table:
            self._everyday_queries = table["queries"].astype(np.float32)
            self.everyday = dict(zip(table["nouns"].tolist(), self._everyday_queries, strict=True))
        weights = folders.table("box-weights.json").read_bytes()
        self.weights = msgspec.json.decode(weights, type=list[float])

    def propose(self, image: Image.Image) -> Proposals:
        # The model takes a square, and mistakes things that are squeezed too far. So it is padded.
        least = round(max(image.size) / _MOST_SQUEEZED)
        padded = Image.new("RGB", (max(image.width, least), max(image.height, least)), "grey")
        padded.paste(image)
        vectors, offsets, boxes = (x[0] for x in self._session.run(OWLVIT_INPUT.patches(padded)))
        stretch = np.divide(padded.size, image.size, dtype=np.float32)
        centres, sizes = (part * stretch for part in np.hsplit(boxes, 2))
        corners = np.hstack([centres - sizes / 2, centres + sizes / 2]).clip(0, 1)
        rivals = (vectors @ self._everyday_queries.T + offsets).max(axis=1)
        return Proposals(corners, vectors, offsets, rivals)

    def clues(self, proposals: Proposals, nouns: list[str], presence: Floats) -> Floats:
        """For each noun, the clues that it is there; `presence` is what was thought so far."""
        logits = self._logits(proposals, nouns)
        box, best = logits.argmax(axis=0), logits.max(axis=0)
        columns = [
            np.ones_like(best),
            logit(presence.clip(1e-4, 0.999)),
            best,
            np.minimum(best - proposals.rivals[box], 0),
            np.log(_areas(proposals.corners[box]) + 1e-5),
        ]
        return np.asarray(np.column_stack(columns), np.float32)

    def revise(self, proposals: Proposals, nouns: list[str], presence: Floats) -> Floats:
        return np.asarray(expit(self.clues(proposals, nouns, presence) @ self.weights), np.float32)

    def find(self, proposals: Proposals, noun: str) -> Instances:
        scores = expit(self._logits(proposals, [noun])[:, 0])
        least = max(
            _LEAST_SCORE if noun in self.everyday else _LEAST_IF_RARE, _SHARE_OF_BEST * scores.max()
        )
        kept: list[int] = []
        for box in np.argsort(-scores).tolist():
            if not _repeats(proposals.corners[box], proposals.corners[kept]):
                if scores[box] < least or len(kept) == _MOST_BOXES:
                    break
                kept.append(box)
        completeness = 0.0
        if 0 < len(kept) <= _MOST_COUNTED:
            # A count holds where the weakest box is strong and the next is far behind. The
            # weights are a logistic fit on the COCO photos.
            weakest, runner_up = np.log(scores[[kept[-1], box]] + 1e-6)
            completeness = float(expit(1.76 * weakest - 1.37 * runner_up - 0.19 * len(kept) - 1.1))
        return Instances(proposals.corners[kept], scores[kept], completeness)

    def _logits(self, proposals: Proposals, nouns: list[str]) -> Floats:
        queries = [self.everyday[n] if n in self.everyday else self._embed(n) for n in nouns]
        return np.asarray(proposals.vectors @ np.transpose(queries) + proposals.offsets)


def _areas(corners: Floats) -> Floats:
    return np.asarray((corners[..., 2:] - corners[..., :2]).clip(0).prod(axis=-1))


def _repeats(box: Floats, others: Floats) -> bool:
    shared = _areas(np.hstack([np.maximum(box, others)[:, :2], np.minimum(box, others)[:, 2:]]))
    own, theirs = _areas(box), _areas(others)
    is_same = shared >= _SAME_THING * (own + theirs - shared)
    return bool((is_same | (shared >= _PART_OF_IT * np.minimum(own, theirs))).any())
