"""Timing rivals side by side."""

import time

import numpy as np

from cutline.pipeline import describer
from cutline.vision.exposure import Exposure


def forget_images():
    """No timing may gain from the cache."""
    describer().forget()


def unseen(content):
    forget_images()
    return Exposure(content)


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
