"""Timing rivals side by side."""

import random
import time

import numpy as np


def unseen(content):
    """Bytes after its end make it another image to the caches, and the same to the decoder."""
    return content + random.randbytes(8)


def side_by_side(rivals, inputs, rounds=3):
    """Each rival's milliseconds for each input. They take turns, so that all meet the same load."""
    times = {name: [] for name in rivals}
    for _ in range(rounds):
        for name, rival in rivals.items():
            rival(inputs[0])
            for value in inputs:
                start = time.perf_counter()
                rival(value)
                times[name].append(1000 * (time.perf_counter() - start))
    return {
        name: np.median(np.reshape(taken, (rounds, -1)), axis=0) for name, taken in times.items()
    }
