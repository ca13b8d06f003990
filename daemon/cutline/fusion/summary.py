"""The one line that is read aloud: what the page says, and apart from it what seems to be shown."""

import re

from cutline.fusion.english import with_article
from cutline.records import Description, Term

MISMATCH = "does not seem to match the picture"
"""Among a caption's clues, where the pixels speak against it."""

_LONGEST_QUOTE = 140
_MOST_THINGS = 3
_WORTH_SAYING, _WORTH_ADDING = 0.39, 0.48
_WORD = re.compile(r"\w+")
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})[.!?…] ")
_TYPE_NAMES = {"text": "image of text", "blank": "blank image"}
_PLACING = ("on", "in", "beside")
_TAKEN_FOR_GRANTED = frozenset(["wall", "floor", "ceiling", "ground", "pavement", "furniture"])


def summarise(description: Description, title: str | None = None) -> str:
    """`title` is the first line of the text in the image, if that is a heading."""
    if description.role == "decorative":
        return ""
    parts = _page_says(description), _picture_shows(description), _text_reads(description, title)
    return " ".join(filter(None, parts))


def _page_says(description: Description) -> str:
    caption = description.caption
    # A screen reader has just read the alt.
    if caption is None or _words(caption.text) <= _words(description.alt or ""):
        return ""
    return f"Captioned {_quoted(caption.text)}"


def _text_reads(description: Description, title: str | None) -> str:
    text = description.text or ""
    if _words(text) <= _words(description.alt or ""):
        return ""
    if title and description.type not in ("photo", "illustration"):
        rest = " ".join(text.split("\n")[1:])
        return f"Titled {_quoted(title)} Its text reads {_quoted(rest)}"
    return f"Its text reads {_quoted(' '.join(text.split()))}"


def _quoted(quote: str) -> str:
    if len(quote) > _LONGEST_QUOTE:
        cut = quote[:_LONGEST_QUOTE]
        sentence_end = max(
            (m.start() for m in _SENTENCE_END.finditer(cut.partition(" (")[0] + " ")), default=0
        )
        quote = (
            cut[: sentence_end + 1] if sentence_end > 20 else f"{cut.rpartition(' ')[0] or cut}…"
        )
    return f"“{quote}”" + ("" if quote.endswith((".", "!", "?", "…", "。")) else ".")


def _picture_shows(description: Description) -> str:
    if description.type is None:
        return ""
    facets, caption = description.facets, description.caption
    qualities = {term.label for term in facets.perceptual}
    kind = _TYPE_NAMES.get(description.type, description.type)
    if "animated" in qualities:
        kind = f"animated {kind}"
    elif "black and white" in qualities and description.type == "photo":
        kind = f"black-and-white {kind}"

    seen = [term for term in facets.object if "pixels" in term.evidence]
    # After a caption that names someone, "also a person" would suggest somebody else.
    if any(term.specific for term in facets.object):
        seen = [term for term in seen if term.label not in ("person", "people")]
    has_known = not all(map(_is_news, seen))
    least = _WORTH_ADDING if has_known else _WORTH_SAYING
    new = [term for term in seen if _is_news(term) and term.weight >= least]
    new = [term for term in new if term.label not in _TAKEN_FOR_GRANTED] or new
    things = _listed(description, new[:_MOST_THINGS])
    place = next(
        (with_article(t.label) for t in facets.scene if "pixels" in t.evidence and _is_news(t)), ""
    )
    doubt = ", unlike its caption" if caption and MISMATCH in caption.clues else ""
    if things and has_known:
        return f"Appears to be {with_article(kind)} that also shows {things}."
    subject = f" of {things or place}" if things or place else ""
    setting = f"; the setting looks like {place}" if things and place else ""
    return f"Appears to be {with_article(kind)}{subject}{doubt}{setting}."


def _is_news(term: Term) -> bool:
    return "caption" not in term.evidence and "alt" not in term.evidence


def _listed(description: Description, terms: list[Term]) -> str:
    names = {term.label: with_article(term.label, term.count) for term in terms}
    for relation in description.facets.relation:
        if (
            relation.evidence == ["pixels"]
            and relation.predicate in _PLACING
            and {relation.subject, relation.object} <= names.keys()
        ):
            # It goes last, or "beside" would seem to cover the rest of the list.
            subject, other = names.pop(relation.subject), names.pop(relation.object)
            names[relation.subject] = f"{subject} {relation.predicate} {other}"
    *first, last = [*names.values()] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))
