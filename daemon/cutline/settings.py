"""What an engine is built from."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from cutline import folders
from cutline.process import usable_cores


@dataclass(frozen=True)
class Settings:
    models_folder: Path
    threads: int = 0
    """For each model; 0 leaves the choice to onnxruntime."""

    @classmethod
    def from_environment(cls) -> Self:
        chosen = os.environ.get("CUTLINE_THREADS", "")
        # Left to itself, onnxruntime takes every physical core, even those barred to this process.
        usual = usable_cores() if usable_cores() < (os.cpu_count() or 1) else 0
        return cls(folders.models(), int(chosen) if chosen.isdecimal() else usual)
