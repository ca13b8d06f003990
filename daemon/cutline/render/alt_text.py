"""A line that stands alone in the place of the image: no hedge, no quotation, the page's names."""

import re

from cutline.language.inflection import capitalised
from cutline.records import Description, words_of
from cutline.render.locale import SOMEONE, listed, say
from cutline.render.quotes import body_of, shortened
from cutline.render.subject import continued, kind_of, names_its_kind, picture_of, subject_of

_LONGEST = 150
_FEW_WORDS = 12


def alt_text_of(description: Description) -> str | None:
    """None where too little is known."""
    shown, heading, body = _shown(description), description.heading, body_of(description)
    if not (shown or heading or body):
        return None
    line = _with_names(capitalised(shown or kind_of(description)), description)
    # The labels of a large diagram, out of their places, are told only for want of anything else.
    text = heading or (body if len(body.split()) <= _FEW_WORDS or not shown else "")
    if not words_of(text) <= words_of(line):
        line = say("alt_titled" if heading else "alt_reads", line=line, text=text)
    line = shortened(re.sub('["“”]', "", line), _LONGEST - 1)
    return line if line.endswith((".", "!", "?", "…")) else f"{line}."


def _shown(description: Description) -> str:
    sentence = description.sentence or ""
    if sentence.endswith("."):
        is_plain = kind_of(description) == say("plain_photo") or names_its_kind(description)
        of_kind = say("alt_of_kind", kind=kind_of(description), line=continued(description))
        return (sentence if is_plain else of_kind).removesuffix(".")
    return picture_of(description) if subject_of(description) else ""


def _with_names(line: str, description: Description) -> str:
    facets = description.facets
    if people := [term.label for term in facets.object if term.specific and term.main]:
        line = SOMEONE[len(people) > 1].sub(lambda _: listed(people), line, count=1)
    places = {term.label for term in facets.scene if term.specific}
    for relation in facets.relation:
        preposition = relation.predicate.split()[-1]
        if (
            relation.object in places
            and preposition in ("in", "at")
            and relation.object not in line
        ):
            return say("alt_place", line=line, preposition=preposition, place=relation.object)
    return line
