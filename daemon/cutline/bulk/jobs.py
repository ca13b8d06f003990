"""The work on a source, which is the same in this process, in a pool and on a cluster."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from msgspec import Struct

from cutline.api import with_shared_engine
from cutline.engine import Engine
from cutline.errors import SourceError, UnreadableImageError, explain_or_reraise
from cutline.library.entries import IndexedImage, Origin
from cutline.pipeline import describe_images, describe_page, record_of
from cutline.records import PageDescription, Request
from cutline.server import remote
from cutline.sources.listing import Source
from cutline.sources.opener import Opener
from cutline.sources.page import OpenPage

OnImage = Callable[[int], object]
"""Is told how many content images of the page are done."""


class Work(Struct, frozen=True):
    request: Request
    render: bool = False
    remember: bool = False
    copy_pictures: bool = False
    use_daemon: bool = True


class Outcome(Struct):
    page: PageDescription
    address: str = ""
    to_keep: list[IndexedImage] = []
    """For the caller's library. A daemon keeps them itself."""
    pictures: dict[int, bytes] = {}
    """Small JPEG copies, by position."""


def failed(name: str, cause: object) -> Outcome:
    return Outcome(PageDescription(source=name, error=str(cause)))


def describe_batch(sources: Sequence[Source], work: Work) -> list[Outcome]:
    return with_shared_engine(lambda engine: list(describe_in_turn(engine, sources, work)))


def describe_in_turn(
    engine: Engine, sources: Sequence[Source], work: Work, on_image: OnImage = int
) -> Iterator[Outcome]:
    with Opener(render=work.render) as opener:
        for source in sources:
            yield outcome_of(engine, source, opened(source, opener), work, on_image)


def outcome_of(
    engine: Engine,
    source: Source,
    opening: AbstractContextManager[OpenPage],
    work: Work,
    on_image: OnImage,
) -> Outcome:
    """One page in a million must not end the run."""
    try:
        with opening as page:
            return _described(engine, source, page, work, on_image)
    except SourceError as error:
        return failed(source.name, error)
    except BaseException as error:
        return failed(source.name, explain_or_reraise(error))


def _described(
    engine: Engine, source: Source, page: OpenPage, work: Work, on_image: OnImage
) -> Outcome:
    request, kept_as = work.request, source.address if work.remember else None
    held = lru_cache(remote.IMAGES_A_REQUEST)
    page = replace(page, fetch=held(page.fetch), screenshot=held(page.screenshot))
    daemon = remote.connect() if work.use_daemon and request.depth != "captions" else None
    here = partial(describe_images, engine)
    describe = partial(daemon.describe_images, remember=kept_as) if daemon else here
    models = (daemon or engine).revisions(request.depth)
    outcome = Outcome(record_of(source.name, page.snapshot, models), source.address)
    latest, done = {}, 0
    for update in describe_page(page, request, describe):
        latest[position := update.picture] = update.description
        if not update.final or update.description.role != "content":
            continue
        if work.copy_pictures and (copy := _small_copy(engine, page.content(position))):
            outcome.pictures[position] = copy
        if kept_as and not daemon:
            from cutline.library.indexing import indexed

            origin = Origin(kept_as, outcome.page.title, models)
            outcome.to_keep.append(indexed(engine, origin, update, page.content(position)))
        on_image(done := done + 1)
    outcome.page.images = list(latest.values())
    return outcome


@contextmanager
def opened(source: Source, opener: Opener) -> Iterator[OpenPage]:
    if source.error:
        raise SourceError(source.error)
    if source.offset is None:
        with opener.open(source.location, source.root) as page:
            yield replace(page, site=source.site)
    else:
        from cutline.sources.warc import open_archive

        yield replace(open_archive(Path(source.location)).page(source.offset), site=source.site)


def _small_copy(engine: Engine, content: bytes | None) -> bytes | None:
    copy = io.BytesIO()
    with suppress(UnreadableImageError):
        if content:
            engine.analyse(content).decoded.image.save(copy, "JPEG", quality=85)
    return copy.getvalue() or None
