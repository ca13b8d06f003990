"""The one pipeline: from an open page to descriptions, yielded as they become known."""

import hashlib
from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from cutline.engine import Engine
from cutline.errors import explain_or_reraise
from cutline.page.addresses import as_recorded, image_address
from cutline.page.figures import Figures
from cutline.page.snapshot import Snapshot
from cutline.records import Depth, PageContext, PageDescription, Request, Update
from cutline.render.summary import worded
from cutline.sources.page import OpenPage
from cutline.urls import without_login

Content = Callable[[int], bytes | None]
"""Gives the bytes of the picture at a position."""
DescribeImages = Callable[[PageContext, Content, Request], Iterator[Update]]


def record_of(source: str, snapshot: Snapshot, models: dict[str, str]) -> PageDescription:
    """A page's record, as yet without its images."""
    language = snapshot.language.strip().replace("_", "-").partition("-")[0].lower() or None
    source, title = without_login(source), snapshot.title or None
    return PageDescription(source=source, title=title, language=language, models=models)


def describe_page(page: OpenPage, request: Request, describe: DescribeImages) -> Iterator[Update]:
    """`describe` is `describe_images` with an engine, here or in the daemon."""
    first, context = read_page(page, Figures(page.snapshot, page.asked, page.site), request.depth)
    yield from first
    if not context.images:
        return
    drawn: dict[int, bytes] = {}
    for update in describe(context, page.content, request):
        if picture := _as_drawn(page, update):
            drawn[update.picture] = picture
        else:
            yield update
    again = [
        replace(image, description=replace(image.description, sha256=None))
        for image in context.images
        if image.picture in drawn
    ]
    if again:
        yield from describe(replace(context, images=again), drawn.get, request)


def _as_drawn(page: OpenPage, update: Update) -> bytes | None:
    """The browser's picture of a file that Cutline could not decode."""
    seen = update.description
    if not (update.final and seen.problem and seen.sha256) or seen.type:
        return None
    url = image_address(page.snapshot, page.snapshot.pictures[update.picture])
    return page.screenshot(update.picture, url)


def read_page(
    page: OpenPage, figures: Figures, depth: Depth, only: Sequence[int] | None = None
) -> tuple[list[Update], PageContext]:
    """Every picture's role and caption, and the context of those that there is more to say of."""
    updates, pending = [], []
    for figure in figures.all if only is None else [figures.all[number] for number in only]:
        number = figure.image.number
        description = figures.description_of(figure)
        if figure.is_content:
            url, content = page.best_at_hand(number, figure.image.url)
            description.url = as_recorded(url)
        else:
            content = page.at_hand(number, figure.image.url)
        description.sha256 = _fingerprint(content)
        is_final = depth == "captions" or not figure.is_content
        updates.append(Update(number, worded(description), is_final))
        if not is_final:
            pending.append(figures.context_of(figure, description))
    title, html = page.snapshot.title or None, figures.html if pending else ""
    return updates, PageContext(title, page.snapshot.language, html, pending)


def describe_images(
    engine: Engine, page: PageContext, content: Content, request: Request
) -> Iterator[Update]:
    """Each image again and again, until it is complete."""
    from cutline.describing import Describer  # It imports the models' libraries.

    for image in page.images:
        description = worded(image.description)
        try:
            data = content(image.picture)
            sha256 = description.sha256 = description.sha256 or _fingerprint(data)
            context = replace(image, description=replace(image.description, sha256=sha256))
            for description, is_final in Describer(engine, page, request).describe(context, data):
                yield Update(image.picture, description, is_final)
        except BaseException as error:
            problem = explain_or_reraise(error)
            # A sentence that was still growing has not been checked.
            failed = replace(
                description, sentence=None, alt_text=None, details=None, problem=problem
            )
            yield Update(image.picture, failed, True)


def _fingerprint(content: bytes | None) -> str | None:
    return hashlib.sha256(content).hexdigest() if content else None
