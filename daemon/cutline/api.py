"""Describing a source, as the command line and Python programs do."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

from cutline.engine import Engine
from cutline.pipeline import describe_images, describe_page, record_of
from cutline.records import Depth, PageDescription, Request
from cutline.settings import Settings
from cutline.sources.opener import Opener
from cutline.sources.page import OpenPage

# The calls of one process share an engine, so that they load its models once.
_engine_for = cache(Engine)
_ONE_AT_A_TIME = threading.Lock()


def describe(
    source: str | os.PathLike[str],
    depth: Depth = "facets",
    *,
    render: bool = True,
    labels: Iterable[str] = (),
    ask: str | None = None,
    root: str | os.PathLike[str] | None = None,
) -> PageDescription:
    """Describe the images of a URL, a saved page or an image file.

    Raises ValueError on a wrong argument, SourceError if the source cannot be read, and
    ModelError if a model cannot be had.
    """
    name, folder = os.fspath(source), None if root is None else os.fspath(root)
    request = Request.checked(depth, labels, ask)

    def work(engine: Engine) -> PageDescription:
        with Opener(render=render) as opener, opener.open(name, folder) as page:
            return describe_open_page(engine, name, page, request)

    return with_shared_engine(work)


def with_shared_engine[Result](work: Callable[[Engine], Result]) -> Result:
    """In a thread of its own: the browser and the fetcher run event loops, which cannot start in a
    thread that has one, such as a notebook's."""
    with _ONE_AT_A_TIME, ThreadPoolExecutor(1) as thread:
        return thread.submit(work, _engine_for(Settings.from_environment())).result()


def describe_open_page(
    engine: Engine, source: str, page: OpenPage, request: Request
) -> PageDescription:
    record = record_of(source, page.snapshot, engine.revisions(request.depth))
    updates = describe_page(page, request, partial(describe_images, engine))
    record.images = list({update.picture: update.description for update in updates}.values())
    return record
