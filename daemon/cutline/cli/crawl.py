"""cutline crawl"""

from argparse import Namespace
from contextlib import closing

from cutline.bulk.jobs import failed, outcome_of
from cutline.cli.console import fetch_missing_models, show_warnings
from cutline.cli.output import Output
from cutline.cli.work import work_from
from cutline.errors import SourceError, UsageError
from cutline.sources.crawl import crawl
from cutline.sources.listing import Source, is_web_address


def run(options: Namespace) -> int:
    """A dead link is reported, but only a start page that cannot be read is a failure."""
    show_warnings()
    if not is_web_address(options.url):
        raise UsageError(f"{options.url}: a crawl starts at an http:// or https:// address")
    work, has_started = work_from(options, render=False), False
    visits = crawl(options.url, options.max_pages, options.delay)
    with Output(options) as output, closing(visits):
        for url, page in visits:
            if isinstance(page, SourceError):
                output.add(failed(url, page))
                continue
            has_started = True
            fetch_missing_models(work.request.depth)
            output.add(outcome_of(Source(url, url), page, work, output.show_progress))
    return int(not has_started)
