"""This process: its cores, and a quick start."""

import atexit
import gc
import os
import sys
import threading

# NLTK and spaCy import these where they are installed, which takes up to seconds, for parts of
# them that Cutline never calls.
_UNUSED = ("scipy.stats", "sklearn", "torch", "tensorflow", "cupy", "matplotlib", "tkinter")
_STARTING_SECONDS = 3


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def trim_startup() -> None:
    """Only for a process of Cutline's own, and never for a program that imports it."""
    for name in _UNUSED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    # Imports and models make a million objects that are no garbage.
    usual_pace = threading.Timer(_STARTING_SECONDS, gc.set_threshold, gc.get_threshold())
    usual_pace.daemon = True
    usual_pace.start()
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
