"""The labelled pages of the evaluation data, and what counts as the right caption."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import msgspec

from cutline.page.snapshot import Snapshot
from cutline.page.twins import twins_in
from cutline.records import Role
from cutline.sources.opener import Opener

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"[{_CJK}]|[^\W_{_CJK}]+")
RIGHT = 0.8
"""The least word F1 at which a caption is the labelled one."""


class Label(msgspec.Struct):
    index: int
    role: Role
    caption: str | None
    credit: str | None = None


class LabelledFile(msgspec.Struct):
    page: str
    site: str
    images: list[Label]


@dataclass
class LabelledPage:
    collection: str
    name: str
    site: str
    snapshot: Snapshot
    labels: dict[int, Label]
    """By the picture's position in the snapshot."""


def read_collection(folder: Path, *, render: bool) -> list[LabelledPage]:
    rows = msgspec.json.Decoder(LabelledFile).decode_lines((folder / "labels.jsonl").read_bytes())
    pages = []
    with Opener(render=render) as opener:
        for row in rows:
            with opener.open(str(folder / row.page)) as opened:
                snapshot = opened.snapshot
            positions = {picture.index: n for n, picture in enumerate(snapshot.pictures)}
            # A lazy image and its twin are one image, whichever of them is labelled.
            twins = twins_in(snapshot)
            labels = {twins.get(n := positions[label.index], n): label for label in row.images}
            collection = folder.name if render else f"{folder.name}, no layout"
            pages.append(LabelledPage(collection, row.page, row.site, snapshot, labels))
    return pages


def agreement(text: str, credit: str | None, label: Label) -> float:
    """Word F1 with the labelled caption, the credit being in or out on either side."""
    if label.caption is None:
        return 0
    ours = (text, f"{text} {credit or ''}")
    theirs = (label.caption, f"{label.caption} {label.credit or ''}")
    return max(_word_f1(first, second) for first in ours for second in theirs)


def holds(text: str | None, labelled: str) -> bool:
    """Whether a text has 80% of the labelled words."""
    ours, theirs = _words(text or ""), _words(labelled)
    return (ours & theirs).total() >= RIGHT * theirs.total()


def _words(text: str) -> Counter[str]:
    return Counter(_WORD.findall(text.lower()))


def _word_f1(first: str, second: str) -> float:
    ours, theirs = _words(first), _words(second)
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)
