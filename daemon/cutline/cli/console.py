"""Messages and progress, which go to standard error."""

import logging
import re
import sys

import msgspec

from cutline.records import Depth
from cutline.runtime import store

# Control and direction characters in a page's text could redraw or reorder the terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def complain(message: str) -> None:
    print(f"cutline: {printable(message)}", file=sys.stderr)


def print_json(record: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")
    sys.stdout.flush()


class _Complaints(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in record.getMessage().splitlines():
            complain(line)


def show_warnings() -> None:
    logging.getLogger("cutline").addHandler(_Complaints())


def fetch_missing_models(depth: Depth) -> None:
    """With a progress bar, which the models' own first use would not have."""
    if not store.missing(depth):
        return
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    console.print("Fetching the models. This happens once; afterwards Cutline works offline.")
    columns = (
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
    )
    with progress.Progress(
        *columns, progress.TimeRemainingColumn(), console=console, transient=True
    ) as bar:
        steps: dict[str, progress.TaskID] = {}

        def report(step: str, done: int, total: int | None) -> None:
            if step not in steps:
                for task in bar.task_ids:
                    bar.remove_task(task)
                steps[step] = bar.add_task(step, total=total)
                if not console.is_terminal:
                    console.print(step)
            bar.update(steps[step], completed=done, total=total)

        for name in store.missing(depth):
            store.ensure(name, report)
