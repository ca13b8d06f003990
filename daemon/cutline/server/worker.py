"""The one thread that runs the models, so that the event loop never does."""

import asyncio
import itertools
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from cutline.errors import CutlineError
from cutline.pipeline import describer
from cutline.runtime import store
from cutline.server.messages import Readiness

Result = TypeVar("Result")


class Worker:
    def __init__(self) -> None:
        self.readiness = Readiness("preparing", "Starting")
        self._jobs: queue.PriorityQueue[tuple[bool, int, Callable[[], Any], Future[Any]]] = (
            queue.PriorityQueue()
        )
        self._arrivals = itertools.count()
        threading.Thread(target=self._work, name="cutline-models", daemon=True).start()

    def prepare(self) -> None:
        """Fetch and load the models in the background."""
        self.readiness = Readiness("preparing", "Starting")
        self._submit(self._prepare, urgent=True)

    async def run(self, job: Callable[[], Result], *, urgent: bool) -> Result:
        """Urgent jobs go first, the others in turn. One that is cancelled in time is dropped."""
        return await asyncio.wrap_future(self._submit(job, urgent=urgent))

    def _submit(self, job: Callable[[], Result], *, urgent: bool) -> Future[Result]:
        future: Future[Result] = Future()
        self._jobs.put((not urgent, next(self._arrivals), job, future))
        return future

    def _work(self) -> None:
        while True:
            _, _, job, future = self._jobs.get()
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)
            del job, future  # They hold a page.

    def _prepare(self) -> None:
        try:
            for name in store.missing():
                store.ensure(name, self._note_progress)
            self.readiness = Readiness("preparing", "Loading the models")
            describer().warm_up()
        except Exception as error:
            cause = (
                str(error)
                if isinstance(error, CutlineError)
                else f"the models did not load: {error!r}"
            )
            self.readiness = Readiness("failed", cause)
        else:
            self.readiness = Readiness("ready")

    def _note_progress(self, step: str, done: int, total: int | None) -> None:
        self.readiness = Readiness("preparing", f"{step} ({done / total:.0%})" if total else step)
