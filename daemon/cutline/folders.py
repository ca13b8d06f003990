"""Where Cutline keeps its files, and where it finds those it ships with."""

import os
from pathlib import Path

import msgspec
import platformdirs

_PACKAGE = Path(__file__).parent


def home() -> Path:
    """The folder of all state, which only the user may read."""
    chosen = os.environ.get("CUTLINE_HOME")
    folder = Path(chosen) if chosen else platformdirs.user_data_path("cutline", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def models() -> Path:
    chosen = os.environ.get("CUTLINE_MODELS")
    folder = Path(chosen) if chosen else platformdirs.user_cache_path("cutline", appauthor=False)
    return folder.resolve()


def library() -> Path:
    return home() / "library.sqlite3"


def shipped(name: str) -> Path:
    """A top-level folder of the repository, which a wheel carries inside the package."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parents[1] / name


def table(name: str) -> Path:
    """One of the fitted tables."""
    return shipped("models") / "tables" / name


def weights[Weights](name: str, kind: type[Weights]) -> Weights:
    return msgspec.json.decode(table(f"{name}.json").read_bytes(), type=kind)
