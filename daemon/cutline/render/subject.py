"""Naming what a picture shows from its terms: the main subject first, and the rest after it."""

from cutline.language.inflection import is_named_in, with_article
from cutline.records import ABOUT_THE_IMAGE, Description, Term, words_of
from cutline.render.locale import (
    ARTWORKS,
    MEDIA,
    QUALITIES,
    TIMES,
    TYPES,
    UNREMARKABLE,
    listed,
    say,
)

_MOST_OTHERS = 3
_WORTH_SAYING = 0.12
_PLACING = ("on", "in", "against")


def kind_of(description: Description) -> str:
    """Such as "a black-and-white photo"."""
    kind = description.subtype or TYPES.get(description.type or "", description.type or "")
    in_caption = words_of(description.caption.text if description.caption else "")
    # A rendering can look just like a photo, and a photo of a painting is a picture too.
    if description.type == "photo" and not in_caption.isdisjoint(ARTWORKS):
        kind = say("picture")
    looks = {term.label for term in description.facets.perceptual}
    # Most text and many diagrams are black and white, which is not worth a word.
    told = [x for x in QUALITIES if x in looks and (x == "animated" or description.type == "photo")]
    return with_article(QUALITIES[told[0]].format(kind=kind) if told else kind)


def names_its_kind(description: Description) -> bool:
    """Whether the sentence opens like "A map of" or "An old drawing of"."""
    opening = " ".join((description.sentence or "").split()[:6])
    return not words_of(opening).isdisjoint([*MEDIA, *(description.subtype or "").split()[-1:]])


def continued(description: Description) -> str:
    """The sentence, to follow other words: without its capital, unless it opens with a name."""
    sentence = description.sentence or ""
    first = sentence.partition(" ")[0]
    written = f"{description.text} {description.caption and description.caption.text}"
    is_name = not first.istitle() or (len(first) > 3 and f" {first}" in written)
    return sentence if is_name else sentence[0].lower() + sentence[1:]


def subject_of(description: Description) -> str:
    """With what it does, where and when; empty if nothing stands out."""
    facets, said = description.facets, ""
    terms = [term for term in facets.object + facets.scene if term.main and not term.specific]
    for term in sorted(terms, key=lambda term: term.action is None):
        if not is_named_in(term.label, f"{kind_of(description)} {said}"):
            named = _joined(name_of(term), term.action or _placing(term, description))
            said = listed([said, named]) if said else named
    if not said:
        return ""
    setting, is_placed = description.setting or "", not words_of(said).isdisjoint(_PLACING)
    is_news = setting and not (is_placed or is_named_in(setting, said) or terms[0] in facets.scene)
    times = (TIMES[term.label] for term in facets.perceptual if term.label in TIMES)
    return _joined(
        said, setting if is_news else "", *(x for x in times if not is_named_in(x, said))
    )


def seen_terms(description: Description) -> list[Term]:
    terms = description.facets.object
    return [term for term in terms if "pixels" in term.evidence and term.label not in UNREMARKABLE]


def others_than(said: str, description: Description, least: float = _WORTH_SAYING) -> str:
    """The seen things that a text leaves out."""
    terms = (
        t
        for t in seen_terms(description)
        if not ("sentence" in t.evidence or is_named_in(t.label, said))
    )
    return listed([name_of(term) for term in terms if term.weight >= least][:_MOST_OTHERS])


def place_of(said: str, description: Description) -> str:
    seen = (term for term in description.facets.scene if "pixels" in term.evidence)
    place = next(seen, None)
    if description.setting and description.setting in said:
        return ""
    return with_article(place.label) if place and not is_named_in(place.label, said) else ""


def picture_of(description: Description) -> str:
    """Such as "a photo of a cow on grass, with a fence"."""
    kind, subject = kind_of(description), subject_of(description)
    others = others_than(f"{kind} {subject}", description)
    if not subject:
        return say("picture_with", kind=kind, things=others) if others else kind
    picture = say("picture_of", kind=kind, things=subject)
    return say("with_others", picture=picture, things=others) if others else picture


def name_of(term: Term) -> str:
    """Attributes that the page gives are its own to state, so only a seen colour is told."""
    is_seen = set(term.evidence).isdisjoint(ABOUT_THE_IMAGE)
    return with_article(" ".join([*term.attributes[:is_seen], term.label]), term.count)


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _placing(term: Term, description: Description) -> str:
    for relation in description.facets.relation:
        is_placing = relation.evidence == ["pixels"] and relation.predicate in _PLACING
        if is_placing and relation.subject == term.label and relation.object not in UNREMARKABLE:
            return f"{relation.predicate} {with_article(relation.object)}"
    return ""
