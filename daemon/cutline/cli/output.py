"""Where the results of `describe` and `crawl` go: the terminal, files and the library."""

import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from cutline.bulk.jobs import Outcome
from cutline.bulk.journal import Journal
from cutline.cli.console import complain, print_json
from cutline.cli.report import Report
from cutline.library.store import Library
from cutline.sources.listing import Source

_SECONDS_BETWEEN_LINES = 10


class Output(ExitStack):
    def __init__(
        self, options: Namespace, sources: Sequence[Source] = (), journal: Journal | None = None
    ) -> None:
        super().__init__()
        self.has_failure = False
        self._as_json, self._journal = options.json, journal
        if options.remember:
            with Library():  # One that cannot be used is to be named before any work.
                pass
        self._report = Report(Path(options.html), sources) if options.html else None
        self._total, self._done, self._told = len(sources), 0, time.monotonic()
        self.callback(self._clear_progress)

    def add(self, outcome: Outcome) -> None:
        """Nothing is shown before it has been kept."""
        page = outcome.page
        self._clear_progress()
        if outcome.to_keep:
            with Library() as library:
                library.keep(outcome.address, page.title, outcome.to_keep)
        if self._report:
            self._report.add(page, outcome.pictures)
        if page.error:
            self.has_failure = True
            complain(f"{page.source}: {page.error}")
        if self._journal:
            self._journal.add(page)
        elif self._as_json:
            print_json(page)
        elif not page.error:
            from cutline.cli.terminal import print_page  # rich is slow to load.

            print_page(page)
        self._done += 1
        self.show_progress()

    def show_progress(self, images: int = 0) -> None:
        text = f"{self._done:,} of {self._total:,} done" if self._total else f"{self._done:,} done"
        text += f", and {images:,} images of the next" * (images > 1)
        if sys.stderr.isatty():
            print(f"\r{text}\x1b[K", end="", file=sys.stderr, flush=True)
        elif time.monotonic() > self._told + _SECONDS_BETWEEN_LINES:
            self._told = time.monotonic()
            complain(text)

    def _clear_progress(self) -> None:
        if sys.stderr.isatty():
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
