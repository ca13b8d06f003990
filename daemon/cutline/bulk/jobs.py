"""The work on a source, which is the same in this process, in a pool and on a cluster."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from msgspec import Struct

from cutline.api import apart
from cutline.errors import SourceError, UnreadableImageError, explain_or_reraise
from cutline.library.entries import Keepsake
from cutline.pipeline import describe_page, describer, record_of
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
    keepsakes: list[Keepsake] = []
    """For the caller's library. A daemon keeps them itself."""
    pictures: dict[int, bytes] = {}
    """Small JPEG copies, by position."""


def failed(name: str, cause: object) -> Outcome:
    return Outcome(PageDescription(source=name, error=str(cause)))


def describe_batch(sources: Sequence[Source], work: Work) -> list[Outcome]:
    return apart(lambda: list(describe_in_turn(sources, work)))


def describe_in_turn(
    sources: Sequence[Source], work: Work, on_image: OnImage = int
) -> Iterator[Outcome]:
    with Opener(render=work.render) as opener:
        for source in sources:
            yield outcome_of(source, _opened(source, opener), work, on_image)


def outcome_of(
    source: Source, opening: AbstractContextManager[OpenPage], work: Work, on_image: OnImage = int
) -> Outcome:
    """One page in a million must not end the run."""
    try:
        with opening as page:
            return _described(source, page, work, on_image)
    except SourceError as error:
        return failed(source.name, error)
    except BaseException as error:
        return failed(source.name, explain_or_reraise(error))


def _described(source: Source, page: OpenPage, work: Work, on_image: OnImage) -> Outcome:
    request = work.request
    outcome = Outcome(record_of(source.name, page.snapshot, request.depth), source.address)
    page = replace(page, obtain=lru_cache(remote.IMAGES_A_REQUEST)(page.obtain))
    port = remote.usable_port() if work.use_daemon and request.depth != "captions" else None
    if port is None:
        updates = describe_page(page, request)
    else:
        kept_as = source.address if work.remember else None
        updates = remote.describe_page(port, page, request, kept_as)
    origin = record_of(source.address, page.snapshot, request.depth)
    latest, done = {}, 0
    for update in updates:
        position, description = update.picture, update.description
        latest[position] = description
        if not update.final or description.role != "content":
            continue
        if work.copy_pictures and (copy := _small_copy(page.content(position))):
            outcome.pictures[position] = copy
        if work.remember and port is None:
            from cutline.library.keeping import keepsake_of

            outcome.keepsakes.append(
                keepsake_of(origin, position, description, page.content(position), describer())
            )
        on_image(done := done + 1)
    outcome.page.images = list(latest.values())
    return outcome


@contextmanager
def _opened(source: Source, opener: Opener) -> Iterator[OpenPage]:
    if source.error:
        raise SourceError(source.error)
    if source.offset is None:
        with opener.open(source.location) as page:
            yield page
    else:
        from cutline.sources.warc import open_archive

        yield open_archive(Path(source.location)).page(source.offset)


def _small_copy(content: bytes | None) -> bytes | None:
    from cutline.vision.decoding import decode

    copy = io.BytesIO()
    with suppress(UnreadableImageError):
        if content:
            decode(content).image.save(copy, "JPEG", quality=85)
    return copy.getvalue() or None
