"""Fetching and loading the models of a depth, apart from any request."""

import threading
from functools import partial

from cutline.errors import CutlineError
from cutline.pipeline import describer
from cutline.records import Depth
from cutline.runtime import store
from cutline.server.messages import Readiness
from cutline.server.worker import Worker


class Preparation:
    def __init__(self, depth: Depth, worker: Worker) -> None:
        self.readiness = Readiness("unused")
        self._depth = depth
        self._worker = worker

    def start(self) -> None:
        """Does nothing unless the models are yet to be asked for, or failed the last time."""
        if self.readiness.state in ("unused", "failed"):
            self.readiness = Readiness("preparing", "Starting")
            threading.Thread(target=self._prepare, name="cutline-download", daemon=True).start()

    def _prepare(self) -> None:
        try:
            for name in store.missing(self._depth):
                store.ensure(name, self._note_progress)
            self.readiness = Readiness("preparing", "Loading the models")
            self._worker.submit(partial(_load, self._depth), urgent=True).result()
        except CutlineError as error:
            self.readiness = Readiness("failed", str(error))
        except Exception as error:
            self.readiness = Readiness("failed", f"the models did not load: {error!r}")
        else:
            self.readiness = Readiness("ready")

    def _note_progress(self, step: str, done: int, total: int | None) -> None:
        self.readiness = Readiness("preparing", f"{step} ({done / total:.0%})" if total else step)


def _load(depth: Depth) -> None:
    describer().warm_up(depth)
