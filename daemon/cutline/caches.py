"""Emptying the caches that may hold what a page said or showed."""

import functools
import gc


def clear_all() -> None:
    """Every bounded `lru_cache` in the process, since libraries cache text and addresses too.

    An unbounded one is for what does not depend on the input, such as a model.
    """
    for thing in gc.get_objects():
        if type(thing) is functools._lru_cache_wrapper and thing.cache_info().maxsize:
            thing.cache_clear()
