"""What the daemon does for a request, apart from HTTP."""

import asyncio
import itertools
import logging
from collections.abc import AsyncGenerator, Iterator, Sequence
from contextlib import aclosing
from functools import partial

from msgspec.structs import replace

from cutline.engine import Engine
from cutline.errors import CutlineError, ModelError
from cutline.library import store
from cutline.library.entries import Found, Origin, Search
from cutline.library.query import parse_query
from cutline.library.selection import Selection
from cutline.pipeline import describe_images
from cutline.records import Answer, Depth, Kept, Line, PageContext, Request, Update, Waiting
from cutline.render.rows import view_of, with_note
from cutline.server.library import LibraryService
from cutline.server.loading import ModelLoader
from cutline.server.messages import AskRequest, DescribeRequest, KeepRequest
from cutline.server.pages import HeldPage, HeldPages
from cutline.server.worker import Priority, Worker

Lines = AsyncGenerator[Sequence[Line]]

_REINDEXING_SECONDS_A_TURN = 0.1


class Service:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._worker, self._library = engine, Worker(), LibraryService(engine)
        depths: tuple[Depth, ...] = ("facets", "full")
        self.models = {depth: ModelLoader(engine, depth, self._worker) for depth in depths}
        self.revisions = {depth: engine.revisions(depth) for depth in depths}
        self.pages = HeldPages()
        self.stale = 0
        """How many of the library's records wait to be re-indexed."""

    async def describe(self, job: DescribeRequest, held: HeldPage | None) -> Lines:
        page, request = job.context, job.request()
        if held:  # Captions need no model, so they wait for none.
            first, page = await asyncio.to_thread(held.read, job)
            yield await asyncio.to_thread(list, map(_with_view, first))
        if not (page and page.images):
            return
        for wanted in self._stages(job, request):
            async for waiting in self._until_ready(wanted.depth):
                yield waiting
            for image in page.images:
                steps = self._lines(job, replace(page, images=[image]), wanted, wanted is request)
                stream = self._worker.stream(steps, _priority(job, wanted))
                async with aclosing(stream) as lines:
                    last = None
                    async for line in lines:
                        if line != last:  # While a user's server thinks, nothing changes.
                            yield [last := line]

    def _stages(self, job: DescribeRequest, request: Request) -> list[Request]:
        if job.if_installed:
            return [] if self._engine.store.missing(request.depth) else [request]
        is_awaited = job.asked is not None or self.models["full"].readiness.state != "ready"
        if request.depth == "full" and is_awaited:
            # The user need not wait for the larger models, or their download, to see a result.
            return [Request("facets", request.labels), request]
        return [request]

    def _lines(
        self, job: DescribeRequest, page: PageContext, request: Request, is_last: bool
    ) -> Iterator[Line]:
        for update in describe_images(self._engine, page, job.content, request):
            yield _with_view(replace(update, final=update.final and is_last))
            if update.final and is_last and job.remember:
                origin = Origin(job.remember, page.title, self.revisions[request.depth])
                yield Kept(self._library.keep(origin, update, job.content(update.picture)))

    async def ask(self, job: AskRequest) -> Lines:
        def steps() -> Iterator[Answer]:
            from cutline.answering import answers

            image = self._engine.analyse(job.image)
            yield from map(with_note, answers(self._engine, image, job.question, job.written))

        async for waiting in self._until_ready("full"):
            yield waiting
        async with aclosing(self._worker.stream(steps(), Priority.URGENT)) as stream:
            async for answer in stream:
                if answer.final or job.stream:
                    yield [answer]

    async def keep(self, job: KeepRequest) -> int:
        await self._ready()
        models = self.revisions.get(job.depth, {})
        update = Update(job.description.index or 0, job.description, True)
        keep = partial(self._library.keep, Origin(job.source, job.title, models), update, job.image)
        return await self._worker.run(keep, Priority.URGENT)

    async def search(self, search: Search) -> Found:
        parse_query(search.q)
        if await asyncio.to_thread(store.is_empty):
            return Found()
        await self._ready()
        return await self._worker.run(lambda: self._library.search(search), Priority.URGENT)

    async def forget(self, selection: Selection) -> int:
        self.pages.clear()
        erasing = self._worker.run(lambda: self._library.forget(selection), Priority.URGENT)
        return await asyncio.shield(erasing)  # Even if whoever asked has gone by its turn.

    async def reindex(self) -> None:
        """In short turns, between which other work comes."""
        try:
            await self._ready()
            turn = partial(self._library.reindex, _REINDEXING_SECONDS_A_TURN)
            while left := await self._worker.run(turn, Priority.USUAL):
                self.stale = left
        except CutlineError as error:
            logging.getLogger(__name__).warning("The library was not re-indexed: %s", error)
        self.stale = 0

    async def _ready(self) -> None:
        async for _ in self._until_ready("facets"):
            pass

    async def _until_ready(self, depth: Depth) -> Lines:
        loader = self.models[depth]
        loader.start()
        for tick in itertools.count():
            if loader.readiness.state != "preparing":
                break
            if tick % 10 == 0:
                yield [Waiting(loader.readiness.detail, loader.is_downloading)]
            await asyncio.sleep(0.05)
        if loader.readiness.state == "failed":
            raise ModelError(loader.readiness.detail)


def _priority(job: DescribeRequest, request: Request) -> Priority:
    if job.asked is not None:
        return Priority.URGENT
    return Priority.IDLE if request.depth == "full" else Priority.USUAL


def _with_view(update: Update) -> Update:
    return replace(update, view=view_of(update.description))
