"""Drawing an SVG file, as a browser does inside an <img>: with nothing from outside it.

A few hundred bytes can crash the renderer or keep it busy for hours, so each drawing is made by a
process of its own, which runs `svg_renderer.py`.
"""

import signal
import subprocess
import sys
from pathlib import Path

from cutline.errors import UnreadableImageError

_PROCESSOR_SECONDS, _MEMORY_BYTES = 4, 1 << 30
# For a busy machine, and for Windows, where the process cannot limit itself.
_WAITING_SECONDS = 15
_RENDERER = Path(__file__).with_name("svg_renderer.py")
_TOO_SLOW = "image takes too long to draw"


def rasterise(content: bytes, side: int) -> bytes:
    """A PNG that fits a square of `side` pixels. Raises UnreadableImageError."""
    numbers = map(str, (side, _PROCESSOR_SECONDS, _MEMORY_BYTES))
    try:
        renderer = subprocess.run(
            [sys.executable, "-P", _RENDERER, *numbers],
            input=content,
            capture_output=True,
            timeout=_WAITING_SECONDS,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    except subprocess.TimeoutExpired as error:
        raise UnreadableImageError(_TOO_SLOW) from error
    if renderer.returncode:
        was_stopped = -renderer.returncode == getattr(signal, "SIGXCPU", None)
        raise UnreadableImageError(_TOO_SLOW if was_stopped else "image is damaged")
    return renderer.stdout
