"""cutline crawl"""

from argparse import Namespace
from contextlib import closing, nullcontext

from cutline.bulk.jobs import failed, outcome_of
from cutline.cli.console import show_warnings
from cutline.cli.output import Output
from cutline.cli.progress import fetch_missing_models
from cutline.cli.work import work_from
from cutline.engine import Engine
from cutline.errors import SourceError, UsageError
from cutline.sources.crawl import crawl
from cutline.sources.listing import Source, is_web_address


def run(options: Namespace) -> int:
    """A page that cannot be read is reported, but the crawl fails only if none could be."""
    show_warnings()
    if not is_web_address(options.url):
        raise UsageError("a crawl starts at an http:// or https:// address")
    engine, work, has_read = Engine(), work_from(options, render=False), False
    visits = crawl(options.url, options.max_pages, options.delay)
    with Output(options) as output, closing(visits):
        for url, page in visits:
            if isinstance(page, SourceError):
                outcome = failed(url, page)
            else:
                fetch_missing_models(engine, work.request.depth)
                source = Source(url, url)
                outcome = outcome_of(engine, source, nullcontext(page), work, output.show_progress)
            has_read |= not outcome.page.error
            output.add(outcome)
    return int(not has_read)
