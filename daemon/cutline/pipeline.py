"""The one pipeline: from an open page to descriptions, yielded as they become known."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from cutline.errors import explain_or_reraise
from cutline.fusion.summary import summarise
from cutline.logins import without_login
from cutline.page.addresses import as_recorded
from cutline.page.article import main_text
from cutline.page.figures import Figure, Figures
from cutline.page.snapshot import Snapshot
from cutline.records import Depth, Description, PageDescription, Request, Update
from cutline.runtime.manifest import revisions
from cutline.sources.page import OpenPage

if TYPE_CHECKING:
    from cutline.fusion.describer import Describer, PageContext


@cache
def describer() -> "Describer":
    # Imported here, so that depth "captions" loads no model and none of their libraries.
    from cutline.fusion.describer import Describer

    return Describer()


class Study:
    """What is worked out once for a snapshot, however often its images are asked about."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._unasked: Figures | None = None

    def figures(self, asked: int | None) -> Figures:
        if asked is None:
            self._unasked = self._unasked or Figures(self.snapshot)
            return self._unasked
        if self._unasked and self._unasked.all[asked].is_content:
            return self._unasked
        return Figures(self.snapshot, asked)

    @cached_property
    def context(self) -> "PageContext":
        return describer().context(main_text(self.snapshot), self.snapshot.language)


def record_of(source: str, snapshot: Snapshot, depth: Depth) -> PageDescription:
    """A page's record, as yet without its images."""
    language = snapshot.language.strip().replace("_", "-").partition("-")[0].lower()
    return PageDescription(
        source=without_login(source),
        title=snapshot.title or None,
        language=language or None,
        models=revisions(depth),
    )


def describe_page(
    page: OpenPage, request: Request, only: Sequence[int] | None = None, study: Study | None = None
) -> Iterator[Update]:
    """First every image with its role and caption; then, at the other depths, each content image
    again until it is complete. `only` limits both to some pictures, in its own order."""
    study = study or Study(page.snapshot)
    figures = study.figures(page.asked)
    pending = []
    for figure in figures.all if only is None else [figures.all[number] for number in only]:
        description = _first_description(page, figure)
        is_final = request.depth == "captions" or description.role == "decorative"
        yield Update(figure.image.number, description, is_final)
        if not is_final:
            pending.append((figure, description))

    for figure, first in pending:
        description = first
        try:
            content = page.content(figure.image.number)
            description = replace(first, sha256=first.sha256 or _fingerprint(content))
            steps = describer().describe(
                description, figures.words_about(figure), content, study.context, request
            )
            for description, is_final in steps:
                yield Update(figure.image.number, description, is_final)
        except BaseException as error:
            # A sentence that was still growing has not been checked.
            failed = replace(description, sentence=None, problem=explain_or_reraise(error))
            yield Update(figure.image.number, failed, True)


def _first_description(page: OpenPage, figure: Figure) -> Description:
    image = figure.image
    description = Description(
        index=page.snapshot.pictures[image.number].index,
        url=as_recorded(image.url),
        sha256=_fingerprint(page.at_hand(image.number, image.url)),
        kind=image.kind,
        box=image.box,
        role="content" if figure.is_content and image.url not in page.furniture else "decorative",
        alt=image.alt,
        caption=figure.caption if image.url not in page.furniture else None,
        mentions=figure.mentions,
    )
    description.summary = summarise(description)
    return description


def _fingerprint(content: bytes | None) -> str | None:
    return hashlib.sha256(content).hexdigest() if content else None
