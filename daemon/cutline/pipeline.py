"""The one pipeline: from an open page to descriptions, yielded as they become known."""

import hashlib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from cutline.fusion.summary import summarise
from cutline.page.addresses import shortened
from cutline.page.article import main_text
from cutline.page.figures import Figure, Figures
from cutline.records import Depth, Description
from cutline.sources.page import OpenPage

if TYPE_CHECKING:
    from cutline.fusion.describer import Describer


class Update(Struct):
    picture: int
    """Its position among the snapshot's pictures."""
    description: Description
    final: bool


@cache
def describer() -> "Describer":
    # Imported here, so that depth "captions" loads no model and none of their libraries.
    from cutline.fusion.describer import Describer

    return Describer()


def describe_page(
    page: OpenPage, depth: Depth, labels: tuple[str, ...] = (), only: Sequence[int] | None = None
) -> Iterator[Update]:
    """First every image with its role and caption; then, at depth "facets", each content image
    again, complete. `only` limits both to some pictures, in its own order."""
    figures = Figures(page.snapshot, page.asked)
    pending = []
    for figure in figures.all if only is None else [figures.all[number] for number in only]:
        description = _first_description(page, figure)
        is_final = depth == "captions" or not figure.is_content
        yield Update(figure.image.number, description, is_final)
        if not is_final:
            pending.append((figure, description))
    if not pending:
        return

    snapshot = page.snapshot
    context = describer().context(main_text(snapshot), snapshot.language)
    for figure, first in pending:
        image = figure.image
        content = page.at_hand(image.number, image.url) or page.obtain(image.number, image.url)
        description = describer().describe(
            first, figures.words_about(figure), content, context, labels
        )
        description.sha256 = first.sha256 or _fingerprint(content)
        description.summary = summarise(description)
        yield Update(image.number, description, final=True)


def _first_description(page: OpenPage, figure: Figure) -> Description:
    image = figure.image
    description = Description(
        index=page.snapshot.pictures[image.number].index,
        url=shortened(image.url),
        sha256=_fingerprint(page.at_hand(image.number, image.url)),
        kind=image.kind,
        box=image.box,
        role="content" if figure.is_content else "decorative",
        alt=image.alt,
        caption=figure.caption,
        mentions=figure.mentions,
    )
    description.summary = summarise(description)
    return description


def _fingerprint(content: bytes | None) -> str | None:
    return hashlib.sha256(content).hexdigest() if content else None
