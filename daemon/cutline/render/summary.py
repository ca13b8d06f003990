"""The lines that are read aloud. What the page says stays apart from what seems to be shown."""

from msgspec.structs import replace

from cutline.records import Description, words_of
from cutline.render.alt_text import alt_text_of
from cutline.render.details import details_of
from cutline.render.locale import say
from cutline.render.quotes import quoted, told_text
from cutline.render.subject import (
    continued,
    kind_of,
    names_its_kind,
    others_than,
    picture_of,
    place_of,
    seen_terms,
)

_WORTH_ADDING = 0.3


def worded(description: Description) -> Description:
    """The description with its fields of prose filled in."""
    if description.role == "decorative":
        return description
    caption, parts = description.caption, [_appears(description)]
    # A screen reader has just read the alt.
    has_words = caption or description.teaser or description.embedded or description.text
    in_alt = words_of(description.alt or "") if has_words else set()
    if caption and not words_of(caption.text) <= in_alt:
        parts.insert(0, say("captioned", quote=quoted(caption.text)))
    for name in () if caption else ("teaser", "embedded"):
        if (text := getattr(description, name)) and not words_of(text) <= in_alt:
            parts.insert(0, say(name, quote=quoted(text)))
    if not words_of(description.text or "") <= in_alt | words_of(description.sentence or ""):
        parts += told_text(description)[_has_title(description) :]
    if caption and caption.mismatch:
        caption = replace(caption, clues=[*caption.clues, say("mismatch")])
    return replace(
        description,
        caption=caption,
        credit=caption.credit if caption else description.credit,
        summary=" ".join(filter(None, parts)),
        alt_text=alt_text_of(description),
        details=description.details or details_of(description),
    )


def headline(description: Description) -> str:
    """For the card, where the caption and the text have rows of their own."""
    title = (
        told_text(description)[:1] if description.heading and not _has_title(description) else []
    )
    return " ".join([_appears(description), *title])


def _has_title(description: Description) -> bool:
    """Whether the sentence has told the heading."""
    heading = description.heading
    return heading is not None and heading.lower() in (description.sentence or "").lower()


def _appears(description: Description) -> str:
    if description.type is None:
        return ""
    parts = _from_sentence(description) if description.sentence else _from_terms(description)
    if description.caption and description.caption.mismatch:
        parts.append(say("unlike_caption"))
    return " ".join(parts)


def _from_terms(description: Description) -> list[str]:
    picture = picture_of(description)
    if place := place_of(picture, description):
        picture = say("setting", picture=picture, place=place)
    return [say("appears", picture=picture)]


def _from_sentence(description: Description) -> list[str]:
    sentence, kind = description.sentence or "", kind_of(description)
    form = "apparently" if names_its_kind(description) else "appears_with_sentence"
    parts = [say(form, kind=kind, sentence=continued(description))]
    # A lone thing is what the sentence is about, in other words.
    if (
        not sentence.endswith("…")
        and len(seen_terms(description)) > 1
        and (others := others_than(sentence, description, _WORTH_ADDING))
    ):
        parts.append(say("also_seen", things=others))
    return parts
