"""Keeping an image again from the same page."""

from msgspec.structs import asdict, replace

from cutline.library.entries import IndexedImage, SearchData, Sighting
from cutline.records import Description

_OF_DEPTH_FULL = ("objects", "text", "sentence", "describer", "answer", "answered_by")


def without_loss(new: IndexedImage, earlier: Sighting, its_data: SearchData) -> IndexedImage:
    """The new record, with what only the earlier had."""
    before, now = earlier.description, new.description
    if now.sha256 is None:  # Without pixels no depth adds anything, and it may be another image.
        return new
    # A deeper description comes from the same models and more.
    if new.models.items() < earlier.models.items() and _page_words(before) == _page_words(now):
        moved = replace(before, index=now.index, url=now.url, box=now.box)
        return replace(new, description=moved, models=earlier.models, data=its_data)
    had, has = asdict(before), asdict(now)
    if not (lost := {name: had[name] for name in _OF_DEPTH_FULL if had[name] and not has[name]}):
        return new
    stale = replace(new.data, indexer=new.data.indexer._replace(features_version=0))
    models = earlier.models | new.models
    return replace(new, description=replace(now, **lost), models=models, data=stale)


def _page_words(description: Description) -> tuple[object, ...]:
    caption = description.caption
    mentions = [mention.text for mention in description.mentions]
    return description.alt, caption and (caption.text, caption.credit), mentions
