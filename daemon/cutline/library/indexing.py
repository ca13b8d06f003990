"""Computing what an image is searched by, when it is kept and again when that has gone stale."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from cutline.arrays import Floats
from cutline.errors import UnreadableImageError
from cutline.library.duplicates import thumbnail_of
from cutline.library.entries import IndexedImage, Indexer, Origin, SearchData
from cutline.library.features import features_of, pack
from cutline.library.store import Library
from cutline.records import Description, Update
from cutline.runtime.siglip import SigLIP

if TYPE_CHECKING:
    from cutline.engine import Engine

INDEXER = Indexer(f"{SigLIP.SOURCE}@{SigLIP.REVISION}", features_version=3)
"""Raise the version when a description would get other features, and libraries are re-indexed."""

_BATCH = 8
_NEAREST_LABELS = 10


def indexed(engine: Engine, page: Origin, update: Update, content: bytes | None) -> IndexedImage:
    description, vector, thumbnail = update.description, None, None
    with suppress(UnreadableImageError):
        if content and description.type:
            image = engine.analyse(content)
            vector, thumbnail = image.embedding, thumbnail_of(image.decoded)
    if vector is None:  # A placeholder's bytes are shared by many images, and identify none.
        description = replace(description, sha256=None)
    data = _search_data(engine, description, page.source, page.title, vector)
    packed = None if vector is None else _packed(vector)
    return IndexedImage(update.picture, description, page.models, data, packed, thumbnail)


def reindex(engine: Engine, seconds: float, report: Callable[[int, int], object] = max) -> int:
    """Rebuild stale records for about so long, and return how many are left.

    `report` is told how many are done, and of how many. A later call goes on from there.
    """
    deadline, total = time.monotonic() + seconds, 0
    while True:
        with Library() as library:
            left = library.count_stale(INDEXER)
            if not left or time.monotonic() > deadline:
                return left
            total = max(total, left)
            report(total - left, total)
            for number, image, sighting in library.stale(INDEXER, _BATCH):
                vector = _stored_embedding(engine, library, image)
                page = sighting.source, sighting.title
                library.reindex(number, _search_data(engine, sighting.description, *page, vector))


def unpacked(vector: bytes) -> Floats:
    return np.frombuffer(vector, "<f2").astype(np.float32)


def _packed(vector: Floats) -> bytes:
    return vector.astype("<f2").tobytes()


def _stored_embedding(engine: Engine, library: Library, image: int) -> Floats | None:
    """Made again from the thumbnail if another model made it."""
    vector = library.vector(image, INDEXER.model)
    with suppress(UnreadableImageError):
        if vector is None and (thumbnail := library.thumbnail(image)):
            vector = _packed(engine.analyse(thumbnail).embedding)
            library.replace_vector(image, INDEXER.model, vector)
    return unpacked(vector) if vector else None


def _search_data(
    engine: Engine,
    description: Description,
    source: str,
    title: str | None,
    vector: Floats | None,
) -> SearchData:
    terms = description.facets.object[:3] + description.facets.scene[:1]
    said = (description.caption.text if description.caption else None) or description.alt
    said = said or description.sentence or ", ".join(term.label for term in terms)
    text = engine.embed_text(said[:400])
    hubness = None
    if vector is not None:
        nearest = np.sort(engine.label_similarities(vector))[-_NEAREST_LABELS:]
        hubness = float(nearest.mean() + text @ vector) / 2
    features = pack(features_of(description, source, title, engine.language))
    return SearchData(INDEXER, features, _packed(text), hubness)
