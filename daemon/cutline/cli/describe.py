"""cutline describe"""

import os
import signal
import sys
from argparse import Namespace
from collections.abc import Generator
from pathlib import Path

from cutline.bulk.jobs import OnImage, Outcome, Work, describe_in_turn
from cutline.bulk.journal import Journal
from cutline.bulk.sites import with_site_profiles
from cutline.cli.console import show_warnings
from cutline.cli.output import Output
from cutline.cli.progress import fetch_missing_models
from cutline.cli.report import is_report
from cutline.cli.work import work_from
from cutline.engine import Engine
from cutline.errors import UsageError
from cutline.library.store import Library
from cutline.records import Request
from cutline.sources.listing import Source, path_of, sources_in

# With fewer, starting more processes costs more than it saves.
_MANY = 32


def run(options: Namespace) -> int:
    show_warnings()
    engine, work = Engine(), work_from(options, render=not options.no_render)
    root = options.root and str(path_of(options.root))
    if root and not Path(root).is_dir():
        raise UsageError(f"--root {options.root}: no such folder")
    sources = [source for given in options.sources for source in sources_in(given, root)]
    if options.html and is_report(report := path_of(options.html)):
        # An earlier run may have left it in the folder.
        sources = [s for s in sources if s.location != str(report) or s.name in options.sources]
    sources, journal = with_site_profiles(sources), None
    if options.resume:
        if options.html:
            raise UsageError("--html cannot go with --resume, as it would lack the earlier pages")
        journal = Journal(Path(options.resume), work, root)
        sources = journal.remaining(sources, _kept_pages() if work.remember else None)
    with Output(options, sources, journal) as output:
        readable = [source for source in sources if not source.error]
        if readable and not options.scheduler:
            if sys.stdout.isatty() and not options.json and work.request.depth == "full":
                _preview(engine, readable[0], work)
            fetch_missing_models(engine, work.request.depth)
        outcomes = _outcomes(engine, sources, work, options.scheduler, output.show_progress)
        output.callback(outcomes.close)
        for outcome in outcomes:
            output.add(outcome)
    return int(output.has_failure)


def _kept_pages() -> set[str]:
    with Library() as library:
        return library.sources()


def _outcomes(
    engine: Engine, sources: list[Source], work: Work, scheduler: str | None, on_image: OnImage
) -> Generator[Outcome]:
    if not scheduler and len(sources) < _MANY:
        # Playwright would swallow an interrupt, or print it. All that is written bears a sudden
        # end, and the browser goes when its pipe closes.
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
        yield from describe_in_turn(engine, sources, work, on_image)
        return
    from cutline.bulk.pools import on_all_cores, on_cluster

    yield from on_cluster(scheduler, sources, work) if scheduler else on_all_cores(sources, work)


def _preview(engine: Engine, source: Source, work: Work) -> None:
    """The lighter result need not wait for the larger models' download."""
    if engine.store.missing("full"):
        from cutline.cli.terminal import print_page

        fetch_missing_models(engine, "facets")
        for outcome in describe_in_turn(engine, [source], Work(Request(), work.render)):
            if not outcome.page.error:
                print_page(outcome.page)
