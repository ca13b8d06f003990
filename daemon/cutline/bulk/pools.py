"""Sharing sources out among this machine's cores, or a Dask cluster's workers."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor

import psutil
from msgspec.structs import replace

from cutline.bulk.jobs import Outcome, Work, describe_batch
from cutline.errors import CutlineError, UsageError
from cutline.process import trim_startup, usable_cores
from cutline.sources.listing import Source

# Fewer sources than this do not repay the start of a process.
_SOURCES_A_PROCESS = 16

_LARGEST_BATCH = 16
# The models, and the decoded pixels of the largest image allowed.
_BYTES_A_PROCESS = {"captions": 1 << 29, "facets": 6 << 28, "full": 9 << 28}


def on_all_cores(sources: Sequence[Source], work: Work) -> Iterator[Outcome]:
    cores = usable_cores()
    affordable = psutil.virtual_memory().available // _BYTES_A_PROCESS[work.request.depth]
    count = max(min(cores, affordable, len(sources) // _SOURCES_A_PROCESS), 1)
    threads = cores // count
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start, (threads,))
    try:
        yield from _in_order(pool, count, sources, work)
    except BrokenExecutor as error:
        raise CutlineError("a worker process was killed, maybe for want of memory") from error
    finally:
        for worker in multiprocessing.active_children():
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def on_cluster(address: str, sources: Sequence[Source], work: Work) -> Iterator[Outcome]:
    try:
        from distributed import Client, KilledWorker
    except ImportError as error:
        raise UsageError("--scheduler needs Dask: install Cutline with its `dask` extra") from error
    try:
        with Client(address, timeout=10) as client:
            count = max(len(client.nthreads()), 1)
            pool = client.get_executor(pure=False)
            yield from _in_order(pool, count, sources, replace(work, use_daemon=False))
    except (OSError, ValueError, KilledWorker) as error:
        raise CutlineError(f"the cluster at {address} failed: {error}") from error


def _in_order(
    pool: Executor, workers: int, sources: Sequence[Source], work: Work
) -> Iterator[Outcome]:
    """Only a few batches run ahead, so that a slow reader does not fill the memory."""
    size = min(len(sources) // (8 * workers) + 1, _LARGEST_BATCH)
    running: deque[Future[list[Outcome]]] = deque()
    for start in range(0, len(sources), size):
        running.append(pool.submit(describe_batch, sources[start : start + size], work))
        if len(running) > 3 * workers:
            yield from running.popleft().result()
    while running:
        yield from running.popleft().result()


def _start(threads: int) -> None:
    trim_startup()
    os.environ.setdefault("CUTLINE_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent answers for Ctrl-C.
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
