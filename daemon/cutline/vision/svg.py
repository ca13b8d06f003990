"""Drawing an SVG file, as a browser does inside an <img>: with nothing from outside it.

A few hundred bytes can crash the renderer or keep it busy for hours, so each drawing is made by a
process of its own, which runs `svg_renderer.py`.
"""

import signal
import subprocess
import sys
from functools import lru_cache
from pathlib import Path

from cutline.errors import UnreadableImageError

_PROCESSOR_SECONDS, _MEMORY_BYTES = 4, 1 << 30
# For a busy machine, and for Windows, where the process cannot limit itself.
_WAITING_SECONDS = 15
_RENDERER = Path(__file__).with_name("svg_renderer.py")
_TOO_SLOW = "image takes too long to draw"


def rasterise(content: bytes, side: int) -> bytes:
    """A PNG that fits a square of `side` pixels. Raises UnreadableImageError."""
    outcome = _png_or_problem(content, side)
    if isinstance(outcome, str):
        raise UnreadableImageError(outcome)
    return outcome


@lru_cache(maxsize=4)
def _png_or_problem(content: bytes, side: int) -> bytes | str:
    """A failure is remembered too, since a page may show one drawing many times."""
    numbers = map(str, (side, _PROCESSOR_SECONDS, _MEMORY_BYTES))
    try:
        renderer = subprocess.run(
            [sys.executable, "-P", _RENDERER, *numbers],
            input=content,
            capture_output=True,
            timeout=_WAITING_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired:
        return _TOO_SLOW
    if -renderer.returncode == getattr(signal, "SIGXCPU", None):
        return _TOO_SLOW
    return "image is damaged" if renderer.returncode else renderer.stdout
