"""What the daemon does for a request, apart from HTTP."""

import asyncio
import itertools
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from typing import Any

from cachetools import TTLCache
from msgspec.structs import replace

from cutline.errors import ModelError
from cutline.library.entries import Found, Search
from cutline.library.query import parse_query
from cutline.library.selection import Selection
from cutline.pipeline import Study, describe_page, describer, record_of
from cutline.records import Depth, PageDescription, Request, Update
from cutline.runtime.manifest import revisions
from cutline.server.messages import AskRequest, DescribeRequest, KeepRequest, UnknownPageError
from cutline.server.preparation import Preparation
from cutline.server.shelf import Shelf
from cutline.server.worker import Worker
from cutline.sources.page import OpenPage

Lines = AsyncGenerator[Sequence[object], None]

_HELD_NODES, _HELD_SECONDS = 300_000, 600
_LEAST_NODES = 5000


class Service:
    def __init__(self) -> None:
        self.worker = Worker()
        self.shelf = Shelf()
        self.models: dict[Depth, Preparation] = {
            "facets": Preparation("facets", self.worker),
            "full": Preparation("full", self.worker),
        }
        self._pages: TTLCache[str, Study] = TTLCache(_HELD_NODES, _HELD_SECONDS, getsizeof=_size)

    def study_for(self, job: DescribeRequest) -> Study:
        """Raises UnknownPageError, or ValueError if the job names pictures that the page lacks."""
        study = Study(job.snapshot) if job.snapshot else self._pages.get(job.page or "")
        if study is None:
            raise UnknownPageError("this page is no longer held; send its snapshot again")
        job.check_against(study.snapshot)
        if job.page:
            self._pages[job.page] = study
        return study

    async def describe(self, job: DescribeRequest, study: Study) -> Lines:
        request, is_urgent = job.request(), job.asked is not None
        page = OpenPage(study.snapshot, lambda n, _: job.images.get(n) or None, asked=job.asked)
        count = len(study.snapshot.pictures if job.only is None else job.only)
        depths = [request.depth]
        if request.depth == "full" and self.models["full"].readiness.state != "ready":
            depths.insert(0, "facets")  # The user need not wait for a download to see these.
        for depth in depths:
            is_last = depth == request.depth
            wanted = request if is_last else Request(depth, request.labels)
            updates = describe_page(page, wanted, job.only, study)
            # Captions need no model, so they wait for none.
            first = await asyncio.to_thread(list, itertools.islice(updates, count))
            if depth == depths[0]:
                yield first
            pending = sum(not update.final for update in first)
            if not pending:
                return
            async for waiting in self.until_ready(depth):
                yield waiting
            for _ in range(pending):
                steps = _one_image(updates) if is_last else _provisional(_one_image(updates))
                if is_last and job.remember:
                    steps = self._kept(steps, record_of(job.remember, study.snapshot, depth), page)
                async with aclosing(self.worker.stream(steps, urgent=is_urgent)) as lines:
                    async for line in lines:
                        yield [line]

    def _kept(self, steps: Iterator[Any], origin: PageDescription, page: OpenPage) -> Iterator[Any]:
        for update in steps:
            yield update
            if update.final:
                yield {"kept": self.shelf.keep(origin, update, page.content(update.picture))}

    async def keep(self, job: KeepRequest) -> int:
        async for _ in self.until_ready("facets"):
            pass
        origin = PageDescription(source=job.source, title=job.title, models=revisions(job.depth))
        update = Update(job.description.index or 0, job.description, True)
        return await self.worker.run(
            lambda: self.shelf.keep(origin, update, job.image), urgent=True
        )

    async def search(self, search: Search) -> Found:
        parse_query(search.q)
        if await asyncio.to_thread(self.shelf.is_empty):
            return Found()
        async for _ in self.until_ready("facets"):
            pass
        return await self.worker.run(lambda: self.shelf.search(search), urgent=True)

    async def forget(self, selection: Selection) -> int:
        self._pages.clear()
        erasing = self.worker.run(lambda: self.shelf.forget(selection), urgent=True)
        return await asyncio.shield(erasing)  # Even if whoever asked has gone by its turn.

    async def ask(self, job: AskRequest) -> Lines:
        async for waiting in self.until_ready("full"):
            yield waiting
        answer = await self.worker.run(
            lambda: describer().answer(job.image, job.question, job.written), urgent=True
        )
        yield [{"answer": answer}]

    async def until_ready(self, depth: Depth) -> Lines:
        preparation = self.models[depth]
        preparation.start()
        for tick in itertools.count():
            if preparation.readiness.state != "preparing":
                break
            if tick % 10 == 0:
                yield [{"waiting": preparation.readiness.detail}]
            await asyncio.sleep(0.05)
        if preparation.readiness.state == "failed":
            raise ModelError(preparation.readiness.detail)

    def drop_old_pages(self) -> None:
        self._pages.expire()


def _size(study: Study) -> int:
    return min(max(len(study.snapshot.nodes), _LEAST_NODES), _HELD_NODES)


def _provisional(updates: Iterator[Update]) -> Iterator[Update]:
    return (replace(update, final=False) for update in updates)


def _one_image(updates: Iterator[Update]) -> Iterator[Update]:
    for update in updates:
        yield update
        if update.final:
            return
