"""Progress bars, on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from cutline.engine import Engine
from cutline.records import Depth
from cutline.server import remote


def fetch_missing_models(engine: Engine, depth: Depth) -> None:
    """With a progress bar, which the models' own first use would not have."""
    if depth == "captions" or ((daemon := remote.connect()) and daemon.is_ready(depth)):
        return
    if engine.store.missing(depth):
        notice = "Fetching the models. This happens once; afterwards Cutline works offline."
        print(notice, file=sys.stderr)
        with progress_bar() as show:
            engine.store.ensure_all(depth, show)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None]]:
    """Is told a step's name, how much is done, and of how much."""
    from rich.console import Console
    from rich.progress import Progress, TaskID

    console, steps = Console(stderr=True), dict[str, TaskID]()
    with Progress(console=console, transient=True) as bar:

        def show(step: str, done: int, total: int | None) -> None:
            if step not in steps:
                for task in bar.task_ids:
                    bar.remove_task(task)
                steps[step] = bar.add_task(step, total=total)
                if not console.is_terminal:
                    console.print(step)
            bar.update(steps[step], completed=done, total=total)

        yield show
