"""Cutline tells you what the pictures on a web page are, on your own computer."""

import os

from cutline.errors import CutlineError, ModelError, SourceError

TYPE_CHECKING = False  # Importing it from `typing` would take a fifth of the time of `--help`.
if TYPE_CHECKING:
    from cutline.api import describe

__version__ = "0.6.0"
__all__ = ["CutlineError", "ModelError", "SourceError", "describe"]

# Both libraries read these as they are imported, and every entry and worker passes here first.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1")


def __getattr__(name: str) -> object:
    """Import the pipeline on first use, so that `cutline --help` starts at once."""
    if name != "describe":
        raise AttributeError(f"module 'cutline' has no attribute {name!r}")
    from cutline.api import describe

    return describe
