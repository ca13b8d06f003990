"""Fetching and loading the models of a depth, apart from any request."""

import threading
from functools import partial

from cutline.engine import Engine
from cutline.errors import CutlineError
from cutline.records import Depth
from cutline.server.messages import Readiness
from cutline.server.worker import Priority, Worker


class ModelLoader:
    def __init__(self, engine: Engine, depth: Depth, worker: Worker) -> None:
        self.readiness = Readiness("unused")
        self.is_downloading = False
        self._engine, self._depth, self._worker = engine, depth, worker

    def start(self) -> None:
        """Does nothing unless the models are yet to be asked for, or failed the last time."""
        if self.readiness.state in ("unused", "failed"):
            self.readiness = Readiness("preparing", "Starting")
            threading.Thread(target=self._prepare, name="cutline-download", daemon=True).start()

    def _prepare(self) -> None:
        try:
            self._engine.store.ensure_all(self._depth, self._note_progress)
            self.readiness = Readiness("preparing", "Loading the models")
            self._worker.submit(
                partial(self._engine.warm_up, self._depth), Priority.URGENT
            ).result()
        except CutlineError as error:
            self.readiness = Readiness("failed", str(error))
        except Exception as error:
            self.readiness = Readiness("failed", f"the models did not load: {error!r}")
        else:
            self.readiness = Readiness("ready")

    def _note_progress(self, step: str, done: int, total: int | None) -> None:
        self.is_downloading = total is not None
        self.readiness = Readiness("preparing", f"{step} ({done / total:.0%})" if total else step)
