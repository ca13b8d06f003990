"""Describing a source, as the command line and Python programs do."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from cutline.pipeline import describe_page, record_of
from cutline.records import Depth, PageDescription, Request
from cutline.sources.opener import Opener
from cutline.sources.page import OpenPage

Result = TypeVar("Result")

# All calls share the loaded models, and WordNet's reader is not safe to share between threads.
_ONE_AT_A_TIME = threading.Lock()


def describe(
    source: str | os.PathLike[str],
    depth: Depth = "facets",
    *,
    render: bool = True,
    labels: Iterable[str] = (),
    ask: str | None = None,
) -> PageDescription:
    """Describe the images of a URL, a saved page or an image file.

    Raises ValueError on a wrong argument, SourceError if the source cannot be read, and
    ModelError if a model cannot be had.
    """
    name = os.fspath(source)
    request = Request.checked(depth, labels, ask)

    def work() -> PageDescription:
        with Opener(render=render) as opener, opener.open(name) as page:
            return describe_open_page(name, page, request)

    return apart(work)


def apart(work: Callable[[], Result]) -> Result:
    """The browser and the fetcher run event loops of their own, which cannot start in a thread
    that has one, such as a notebook's."""
    with _ONE_AT_A_TIME, ThreadPoolExecutor(1) as thread:
        return thread.submit(work).result()


def describe_open_page(source: str, page: OpenPage, request: Request) -> PageDescription:
    record = record_of(source, page.snapshot, request.depth)
    record.images = list({u.picture: u.description for u in describe_page(page, request)}.values())
    return record
