"""Keeping an image again from the same page."""

from msgspec.structs import asdict, replace

from cutline.library.entries import FEATURE_BYTES, KEY_BYTES, Keepsake, Sighting
from cutline.records import Description

_OF_DEPTH_FULL = ("objects", "text", "sentence", "answer")


def without_loss(new: Keepsake, earlier: Sighting, features: bytes, wording: bytes) -> Keepsake:
    """The new record with what only the earlier had, whose features and wording are given."""
    before, now = earlier.description, new.description
    if now.sha256 is None:  # Without pixels no depth adds anything, and it may be another image.
        return new
    # A deeper description comes from the same models and more.
    if new.models.items() < earlier.models.items() and _page_words(before) == _page_words(now):
        moved = replace(before, index=now.index, url=now.url, box=now.box)
        return replace(
            new, description=moved, models=earlier.models, features=features, wording=wording
        )
    had, has = asdict(before), asdict(now)
    if not (lost := {name: had[name] for name in _OF_DEPTH_FULL if had[name] and not has[name]}):
        return new
    return replace(
        new,
        description=replace(now, **lost),
        models=earlier.models | new.models,
        features=_joined(features, new.features),
    )


def _page_words(description: Description) -> tuple[object, ...]:
    caption = description.caption
    mentions = [mention.text for mention in description.mentions]
    return description.alt, caption and (caption.text, caption.credit), mentions


def _joined(*packed: bytes) -> bytes:
    joined = b"".join(packed)
    rows = (joined[start : start + FEATURE_BYTES] for start in range(0, len(joined), FEATURE_BYTES))
    return b"".join({row[:KEY_BYTES]: row for row in rows}.values())
