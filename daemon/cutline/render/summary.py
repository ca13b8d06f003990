"""The lines that are read aloud. What the page says stays apart from what seems to be shown."""

import re

from msgspec.structs import replace

from cutline.language.inflection import with_article
from cutline.records import PEOPLE, PERSON, Description, Term, words_of
from cutline.render.locale import QUALITIES, TYPES, UNREMARKABLE, say

_LONGEST_QUOTE = 140
_MOST_THINGS = 3
_WORTH_SAYING, _WORTH_ADDING = 0.1, 0.27
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})[.!?…] ")
_PLACING = ("on", "in", "beside")


def worded(description: Description) -> Description:
    """The description with its fields of prose filled in."""
    if description.role == "decorative":
        return description
    caption, parts = description.caption, [_appears(description, with_known=False)]
    # A screen reader has just read the alt.
    in_alt = words_of(description.alt or "")
    if caption and not words_of(caption.text) <= in_alt:
        parts.insert(0, say("captioned", quote=_quoted(caption.text)))
    if not words_of(description.text or "") <= in_alt:
        parts += _text(description)
    if caption and caption.mismatch:
        caption = replace(caption, clues=[*caption.clues, say("mismatch")])
    summary = " ".join(filter(None, parts))
    return replace(description, caption=caption, summary=summary, alt_text=_alt_text(description))


def headline(description: Description) -> str:
    """For the card, where the caption and the text have rows of their own."""
    title = _text(description)[:1] if description.heading else []
    return " ".join([_appears(description, with_known=True), *title])


def _alt_text(description: Description) -> str | None:
    things, place = _things(description, with_known=True), _place(description, with_known=True)
    if description.sentence or not (things or place or description.text):
        return description.sentence
    picture = _kind(description)
    if things or place:
        picture = say("picture_of", kind=picture, things=things or place)
    return " ".join([f"{picture[0].upper()}{picture[1:]}.", *_text(description)])


def _appears(description: Description, *, with_known: bool) -> str:
    """`with_known` also names what the caption or the alt has named."""
    if description.type is None:
        return ""
    picture = _kind(description)
    things, place = (part(description, with_known=with_known) for part in (_things, _place))
    if things and not with_known and any(map(_is_known, _seen(description))):
        return say("appears", picture=say("also_shows", kind=picture, things=things))
    if things or place:
        picture = say("picture_of", kind=picture, things=things or place)
    if description.caption and description.caption.mismatch:
        picture = say("unlike_caption", picture=picture)
    if things and place:
        picture = say("setting", picture=picture, place=place)
    return say("appears", picture=picture)


def _kind(description: Description) -> str:
    kind = TYPES.get(description.type or "", description.type or "")
    looks = {term.label for term in description.facets.perceptual}
    # Most text and many diagrams are black and white, which is not worth a word.
    told = [QUALITIES[x] for x in QUALITIES if x in looks and (x == "animated" or kind == "photo")]
    return with_article(told[0].format(kind=kind) if told else kind)


def _seen(description: Description) -> list[Term]:
    terms = description.facets.object
    # After a caption that names someone, "also a person" would suggest somebody else.
    unsaid = (PERSON, PEOPLE) if any(term.specific for term in terms) else ()
    return [term for term in terms if "pixels" in term.evidence and term.label not in unsaid]


def _is_known(term: Term) -> bool:
    return "caption" in term.evidence or "alt" in term.evidence


def _place(description: Description, *, with_known: bool) -> str:
    seen = (term for term in description.facets.scene if "pixels" in term.evidence)
    return next((with_article(t.label) for t in seen if with_known or not _is_known(t)), "")


def _things(description: Description, *, with_known: bool) -> str:
    seen = _seen(description)
    least = _WORTH_ADDING if any(map(_is_known, seen)) else _WORTH_SAYING
    terms = [term for term in seen if (with_known if _is_known(term) else term.weight >= least)]
    terms = [term for term in terms if term.label not in UNREMARKABLE] or terms
    names = {term.label: with_article(term.label, term.count) for term in terms[:_MOST_THINGS]}
    for relation in description.facets.relation:
        ends = {relation.subject, relation.object}
        is_placing = relation.evidence == ["pixels"] and relation.predicate in _PLACING
        if is_placing and len(ends & names.keys()) == 2:
            # It goes last, or "beside" would seem to cover the rest of the list.
            subject, other = names.pop(relation.subject), names.pop(relation.object)
            names[relation.subject] = f"{subject} {relation.predicate} {other}"
    *first, last = [*names.values()] or [""]
    return say("last_of_list", first=", ".join(first), last=last) if first else last


def _text(description: Description) -> list[str]:
    lines, heading = (description.text or "").split("\n"), description.heading
    rest = " ".join(" ".join(lines[bool(heading) :]).split())
    parts = {"titled": heading, "reads": rest}
    return [say(name, quote=_quoted(text)) for name, text in parts.items() if text]


def _quoted(text: str) -> str:
    if len(text) > _LONGEST_QUOTE:
        cut = text[:_LONGEST_QUOTE]
        ends = [end.start() for end in _SENTENCE_END.finditer(cut.partition(" (")[0] + " ")]
        is_whole = ends and ends[-1] > 20
        text = cut[: ends[-1] + 1] if is_whole else f"{cut.rpartition(' ')[0] or cut}…"
    return say("quote", text=text) + ("" if text.endswith((".", "!", "?", "…", "。")) else ".")
