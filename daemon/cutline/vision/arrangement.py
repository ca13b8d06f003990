"""How regions lie in the picture: which is the subject, and what is on, in or beside what."""

from collections.abc import Iterator

import numpy as np

from cutline.arrays import Floats
from cutline.runtime.dinov2 import GRID
from cutline.vision.segmentation import contacts
from cutline.vision.vocabulary import Label

# What is below a thing in a picture is mostly in front of it, so "on" needs one of these.
_SURFACES = frozenset([
    "grass", "road", "pavement", "path", "sand", "snow", "ice", "soil", "ground", "gravel",
    "floor", "carpet", "rug", "runway", "railway track", "playing field", "table",
    "dining table", "desk", "counter", "bed", "couch", "plate",
])  # fmt: skip
_SURROUNDINGS = frozenset(["sky", "water", "sea", "lake", "river", "waves"])
# A thing is on a surface that touches this share of its underside.
_LEAST_SUPPORT = 0.6


def subject_of(cells: Floats, labels: list[Label | None], tokens: Floats) -> int | None:
    """The region that is central, uncut, and unlike the rest, if there is one."""
    offsets = (np.arange(GRID) + 0.5) / GRID - 0.5
    centrality = np.exp(-(offsets[:, None] ** 2 + offsets**2) / 0.12).ravel()
    frame = np.pad(np.zeros((GRID - 2, GRID - 2)), 1, constant_values=1).ravel()
    sizes = cells.sum(axis=1)
    means = cells @ tokens / sizes[:, None]
    at_frame = frame @ tokens / frame.sum()
    contrast = np.linalg.norm(means - at_frame, axis=1) / np.linalg.norm(means, axis=1)
    is_thing = np.array([label.kind == "thing" if label else 0.4 for label in labels], float)
    uncut = 1 - cells @ frame / frame.sum()
    scores = is_thing * (cells @ centrality / centrality.sum()) * uncut * (0.5 + contrast)
    return int(scores.argmax()) if scores.max() > 0.1 else None


def relations(
    cells: Floats, labels: list[Label | None], subject: int | None
) -> Iterator[tuple[int, str, int]]:
    """Only those of the subject, since the others are obvious, like sky above grass."""
    own = labels[subject] if subject is not None else None
    if subject is None or own is None:
        return
    above, left = contacts(cells)
    borders = (above + above.T + left + left.T)[subject]
    for other, label in enumerate(labels):
        if label is None or borders[other] < 3:
            continue
        is_around = borders[other] > 0.75 * borders.sum() and above[subject, other] > 1
        is_under = above[subject, other] > _LEAST_SUPPORT * above[subject].sum() > 1
        if label.name in _SURROUNDINGS and is_around:
            # A tower has sky all around it too.
            yield subject, "against" if label.name == "sky" else "in", other
        elif label.name in _SURFACES and is_under:
            yield subject, "on", other
        elif label.kind == "thing" and label.name not in _SURFACES:
            sideways = abs(left[subject, other] - left[other, subject])
            is_peer = cells[other].sum() > 0.4 * cells[subject].sum()
            if is_peer and sideways > 0.7 * borders[other]:
                yield subject, "beside", other
