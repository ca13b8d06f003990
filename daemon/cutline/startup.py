"""Starting quickly, in ways that only a process of Cutline's own may use."""

import atexit
import gc
import sys

# NLTK and spaCy import these where they are installed, which takes up to seconds, for parts of
# them that Cutline never calls.
_UNUSED = ("scipy.stats", "sklearn", "torch", "tensorflow", "cupy", "matplotlib", "tkinter")


def trim_startup() -> None:
    for name in _UNUSED:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]
    # Imports and models make a million objects that are no garbage.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
