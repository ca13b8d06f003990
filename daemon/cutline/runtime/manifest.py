"""The pinned models, as listed in `models/manifest.json`."""

from functools import cache
from typing import Literal

import msgspec

from cutline import folders


class PinnedFile(msgspec.Struct, frozen=True):
    name: str
    size: int
    sha256: str


class Model(msgspec.Struct, frozen=True):
    origin: Literal["huggingface", "conda-forge", "pypi"]
    source: str
    revision: str
    files: list[PinnedFile]


@cache
def manifest() -> dict[str, Model]:
    listing = folders.shipped("models") / "manifest.json"
    return msgspec.json.decode(listing.read_bytes(), type=dict[str, Model])


def revisions() -> dict[str, str]:
    return {model.source: model.revision for model in manifest().values()}
