"""cutline reindex"""

from argparse import Namespace
from functools import partial

from cutline.cli.progress import fetch_missing_models, progress_bar
from cutline.engine import Engine
from cutline.library import store
from cutline.library.indexing import reindex


def run(options: Namespace) -> int:
    if not store.is_empty():
        fetch_missing_models(engine := Engine(), "facets")
        with progress_bar() as show:
            reindex(engine, float("inf"), partial(show, "Re-indexing the library"))
    print("The library's index is up to date.")
    return 0
