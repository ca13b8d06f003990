"""The one thread that runs the models, so that the event loop never does."""

import asyncio
import itertools
import queue
import threading
from collections.abc import AsyncGenerator, Callable, Iterator
from concurrent.futures import Future
from enum import IntEnum
from typing import Any


class Priority(IntEnum):
    URGENT = 0
    """A user is waiting for just this."""
    USUAL = 1
    IDLE = 2
    """Slow work that nobody has pointed at. It stands aside for the others between its steps."""


class Worker:
    """Jobs go by priority, and then in turn. One that is cancelled in time is dropped."""

    def __init__(self) -> None:
        self._jobs = queue.PriorityQueue[tuple[Priority, int, Callable[[], Any], Future[Any]]]()
        self._arrivals = itertools.count()
        threading.Thread(target=self._work, name="cutline-models", daemon=True).start()

    def submit[Result](self, job: Callable[[], Result], priority: Priority) -> Future[Result]:
        future: Future[Result] = Future()
        self._jobs.put((priority, next(self._arrivals), job, future))
        return future

    async def run[Result](self, job: Callable[[], Result], priority: Priority) -> Result:
        return await asyncio.wrap_future(self.submit(job, priority))

    async def stream[Result](
        self, items: Iterator[Result], priority: Priority
    ) -> AsyncGenerator[Result]:
        """Draws all the items in one job."""
        loop, abandoned = asyncio.get_running_loop(), threading.Event()
        drawn: asyncio.Queue[Result | None] = asyncio.Queue()

        def draw() -> None:
            for item in itertools.takewhile(lambda _: not abandoned.is_set(), items):
                loop.call_soon_threadsafe(drawn.put_nowait, item)
                while priority == Priority.IDLE and self._is_any_ahead_of(priority):
                    self._do_next()

        job = asyncio.wrap_future(self.submit(draw, priority))
        job.add_done_callback(lambda _: drawn.put_nowait(None))
        try:
            while (item := await drawn.get()) is not None:
                yield item
            await job
        finally:
            abandoned.set()
            job.cancel()

    def _is_any_ahead_of(self, priority: Priority) -> bool:
        with self._jobs.mutex:
            return any(waiting < priority for waiting, *_ in self._jobs.queue[:1])

    def _work(self) -> None:
        while True:
            self._do_next()

    def _do_next(self) -> None:
        _, _, job, future = self._jobs.get()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(job())
            except BaseException as error:  # A panic in a Rust library is no Exception.
                future.set_exception(_as_exception(error))


def _as_exception(error: BaseException) -> Exception:
    """Some errors would end the event loop, or never reach the caller."""
    if isinstance(error, Exception) and not isinstance(error, StopIteration):
        return error
    return RuntimeError(type(error).__name__).with_traceback(error.__traceback__)
