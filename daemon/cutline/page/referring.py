"""Finding the phrases with which a text points at pictures."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate
from typing import cast

from cutline.page.geometry import Bearing
from cutline.page.other_languages import Phrase, grammar_of
from cutline.page.places import PLACE
from cutline.page.words import WORDS, any_of, either, openings


@dataclass(frozen=True, slots=True)
class Reference:
    start: int
    end: int
    strength: float
    """How surely these words mean a picture on the page."""
    bearing: Bearing | None = None
    """Where the picture lies from the words."""
    places: str = ""
    """Words that pick among pictures that stand together."""
    plural: bool = False
    adjacent: bool = False
    """Whether the words could mean anything, so that the picture must be the very next thing."""
    figure: str | None = None
    """A figure's number."""
    panel: str = ""
    otherwise: Reference | None = None
    """Another reading, if this one finds no picture."""


_BEARINGS = {word: side for side, words in WORDS["deixis"]["bearings"].items() for word in words}
_PICTURE, _SHOWN = any_of("deixis", "pictures"), any_of("deixis", "shown")
_NOT_A_PREPOSITION = rf"(?! {any_of('deixis', 'objects')}\b)"
_VERTICAL = (
    r"(?:(?:just|directly|right(?= [ab])) )?(?:above|below|beneath|underneath)\b"
    + _NOT_A_PREPOSITION
)
_SIDEWAYS = (
    rf"(?:on|at|to|in) (?:the )?(?:far )?(?:{PLACE}[ -])?"
    r"(?:left|right|top|bottom|middle|cent(?:er|re))\b(?: row\b|(?:[ -]hand)? side\b)?"
    # Not "in the right place", nor "at the top of the hill".
    r"(?![ -](?:of(?! this)|hand|side|corner|place|time|way|order|direction)\b)"
)
_WHERE = rf"(?:{_VERTICAL}|{_SIDEWAYS})"
_MODIFIER = rf"(?:{PLACE}|{either(list(_BEARINGS))})"
_ANY_MODIFIER = r"(?!of |in |an? |the )[\w-]+"
_LEFT_OR_RIGHT = r"(?:left|right)\b(?! \w)"

# "The second bar chart below".
_NOUN_PHRASE = re.compile(
    rf"(?:\b(?P<determiner>the|this|these|both) (?P<before>(?:{_MODIFIER}[ -]){{0,3}})"
    rf"(?:{_ANY_MODIFIER} ){{0,2}}?)?"
    rf"\b{_PICTURE}(?P<plural>s)?\b(?P<counted> from (?:the )?(?:left|right)\b)?"
    rf"(?P<after>(?:,? (?:and |{_SHOWN} )?{_WHERE}){{0,2}})",
    re.I,
)
# "Pictured left", "shown above, right".
_SHOWN_PHRASE = re.compile(
    rf"\b(?P<verb>{_SHOWN}),? (?P<after>(?:{_WHERE}|(?:far |top |bottom )?{_LEFT_OR_RIGHT})"
    rf"(?:,? {_LEFT_OR_RIGHT})?)",
    re.I,
)
# "Top row, middle", "(below)".
_BARE_PLACE = re.compile(
    rf"\b{PLACE} row(?:, {PLACE}\b(?: from (?:the )?(?:left|right))?)"
    r"|(?<=\()(?:see )?(?:above|below)(?:,? (?:left|right))?(?=\))",
    re.I,
)
# "On the right is our barn", "The one in the middle shows".
_OPENING_PLACE = re.compile(
    r"(?:^|(?<=[.;] ))(?:the one )?(?:on the (left|right)|in the (middle))"
    rf"(?=[,:]| (?:is|are|you|we) | {any_of('deixis', 'shows')}\b)",
    re.I,
)
_NUMBER = r"(?:[A-Z]\.?)?\d+(?:[.\-]\d+)*"
# "Fig. 2b", "Figures 3 and 4"; but "Figure 3 in Smith" is in another work.
_FIGURE = re.compile(
    rf"\b(?i:{any_of('deixis', 'numbered')})\.?\s?"
    rf"({_NUMBER}(?:\(?[a-h]\b\)?)?(?:(?:, |,? and |,? & ){_NUMBER}[a-h]?\b)*)"
    r"(?![\w.]*\w)(?! (?:in|of|from) (?:\[|[A-Z](?!hapter|ection)))"
)
_ONE_FIGURE = re.compile(rf"({_NUMBER})\(?([a-h]\b)?")
_SHOWS = re.compile(rf" (?:\w+ly )?{any_of('deixis', 'shows')}\b", re.I)
_INTRODUCED = re.compile(r"(?:\b(?:in|see|at)\s|\()$", re.I)
_PLAIN_PLACE = re.compile(r"left|upper|lower|bottom|middle|right(?:most|-hand)", re.I)
_QUALIFIED = re.compile(r" (?:of|ever|for|that|to)\b", re.I)


# Every reference holds one of these in lower case, or one of its language's own.
_TRIGGERS = openings(WORDS["deixis"]["numbered"])
_PICTURE_TRIGGERS = openings(WORDS["deixis"]["pictures"])
_OTHER_TRIGGERS = openings(WORDS["deixis"]["shown"]) | {" row,", "above", "below"}
_OTHER_TRIGGERS |= {"on the left", "on the right", "in the middle"}
_AS_PLACE = {"above": "top", "below": "bottom"}
_AS_BEARING: dict[str, Bearing] = {"top": "above", "bottom": "below"}


@lru_cache(maxsize=16)
def _triggers(language: str) -> set[str]:
    if grammar := grammar_of(language):
        return _TRIGGERS | grammar.triggers
    english = _PICTURE_TRIGGERS | _OTHER_TRIGGERS if language in ("en", "") else set()
    return _TRIGGERS | english


def may_refer(texts: list[str], language: str = "") -> list[int]:
    """The positions of the texts that are worth searching, which on most pages are few."""
    lowered = [text.lower() for text in texts]
    ends = list(accumulate(map(len, lowered)))
    joined, found = "".join(lowered), set()
    for trigger in _triggers(language):
        at = joined.find(trigger)
        while at >= 0:
            found.add(position := bisect_right(ends, at))
            at = joined.find(trigger, ends[position])
    return sorted(found)


def references_in(text: str, language: str = "") -> list[Reference]:
    # The patterns are slow, and each needs one of a few words.
    holds = text.lower().__contains__
    found = list(_numbered(text)) if any(map(holds, _TRIGGERS)) else []
    if grammar := grammar_of(language):
        found += map(_translated, grammar.phrases(text))
    else:
        found += _noun_phrases(text) if any(map(holds, _PICTURE_TRIGGERS)) else ()
        found += _other_phrases(text) if any(map(holds, _OTHER_TRIGGERS)) else ()
    kept: list[Reference] = []
    for reference in sorted(found, key=lambda r: (r.start, -r.end)):
        if not kept or reference.start >= kept[-1].end or reference.figure:
            kept.append(reference)
    return kept


def _numbered(text: str) -> Iterator[Reference]:
    for found in _FIGURE.finditer(text):
        is_list = found[0][: found.start(1) - found.start()].rstrip(". ").endswith("s")
        for number, panel in _ONE_FIGURE.findall(found[1])[: None if is_list else 1]:
            end = found.end() - (found[0].endswith(")") and "(" not in found[0])
            yield Reference(found.start(), end, 0.98, figure=number, panel=panel)


def _translated(phrase: Phrase) -> Reference:
    """Most languages have one word for "above" and "at the top", so both readings are tried."""
    start, end, words, plural = phrase
    among = " ".join(_AS_PLACE.get(word, word) for word in words)
    vertical = [_AS_BEARING[word] for word in among.split() if word in _AS_BEARING]
    others = " ".join(word for word in among.split() if word not in _AS_BEARING)
    sideways = cast(Bearing, others) if others in ("left", "right") else None
    bearing = vertical[0] if vertical else sideways
    in_group = Reference(start, end, 0.85, None, among, plural)
    from_text = Reference(start, end, 0.9, bearing, others, plural)
    if bearing is None:
        return replace(in_group, strength=0.85 if among == "middle" else 0.6)
    if not vertical or (len(words) == 1 and words[0] in _AS_PLACE):
        return from_text
    return replace(in_group, otherwise=from_text)


def _noun_phrases(text: str) -> Iterator[Reference]:
    is_choosing = False  # After "the left photo", "the right photo" is not the correct one.
    for found in _NOUN_PHRASE.finditer(text):
        before, after = found["before"] or "", found["after"]
        bearing, places = _directions(before, after)
        places += (found["counted"] or "") if places else ""
        start, end = found.span()
        is_qualified = _QUALIFIED.match(text, end)
        is_introduced = _INTRODUCED.search(text, max(start - 5, 0), start) and not is_qualified
        is_on_page = is_introduced or _SHOWS.match(text, end)
        if bearing or after:
            strength = 0.75 if before.lower().strip() in ("next", "previous") else 0.95
        elif places and (
            is_on_page or is_choosing or (_PLAIN_PLACE.search(places) and not is_qualified)
        ):
            strength, is_choosing = 0.85, True
        elif is_on_page and (found["determiner"] or "").lower() in ("this", "these"):
            strength = 0.7
        else:
            continue
        adjacent = not (bearing or places)
        yield Reference(start, end, strength, bearing, places, bool(found["plural"]), adjacent)


def _other_phrases(text: str) -> Iterator[Reference]:
    for found in _SHOWN_PHRASE.finditer(text):
        # A listing or a table may be "shown below" too.
        is_vague = found["verb"].lower() not in ("pictured", "photographed")
        bearing, places = _directions("", found["after"])
        strength = 0.8 if is_vague else 0.95
        yield Reference(*found.span(), strength, bearing, places, adjacent=is_vague)
    for found in _OPENING_PLACE.finditer(text):
        # Beside a single image these words point into it, so they have no bearing.
        yield Reference(*found.span(), 0.85, places=found[1] or found[2], adjacent=True)
    for found in _BARE_PLACE.finditer(text):
        if " row" in found[0].lower():
            yield Reference(*found.span(), 0.85, places=found[0])
        else:
            yield Reference(*found.span(), 0.7, *_directions("", found[0]), adjacent=True)


def _directions(before: str, after: str) -> tuple[Bearing | None, str]:
    """The bearing from the text, and the words that are left to pick within a group."""
    words = re.findall(r"\w+", re.sub(r"(?i)\bright (?=above|below)", "", after) + " " + before)
    words = [word.lower() for word in words]
    vertical = [word for word in words if _BEARINGS.get(word) in ("above", "below")]
    others = (word for word in words if word not in vertical)
    places = " ".join(word for word in others if word == "row" or re.fullmatch(PLACE, word))
    if vertical:
        return cast(Bearing, _BEARINGS[vertical[0]]), places
    # "The photo on the left" is either left of the text or the left one of a pair.
    return (cast(Bearing, places) if after and places in ("left", "right") else None), places
