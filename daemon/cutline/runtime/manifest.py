"""The pinned models, as listed in `models/manifest.json`."""

from functools import cache
from typing import Literal, get_args

import msgspec

from cutline import folders
from cutline.records import Depth


class PinnedFile(msgspec.Struct, frozen=True):
    name: str
    size: int
    sha256: str


class Model(msgspec.Struct, frozen=True):
    origin: Literal["huggingface", "conda-forge", "pypi"]
    source: str
    revision: str
    files: list[PinnedFile]
    depth: Depth = "facets"
    """The shallowest depth that needs it."""


@cache
def manifest() -> dict[str, Model]:
    listing = folders.shipped("models") / "manifest.json"
    return msgspec.json.decode(listing.read_bytes(), type=dict[str, Model])


def needed(depth: Depth) -> dict[str, Model]:
    depths = get_args(Depth)
    return {n: m for n, m in manifest().items() if depths.index(m.depth) <= depths.index(depth)}


def revisions(depth: Depth) -> dict[str, str]:
    return {model.source: model.revision for model in needed(depth).values()}
