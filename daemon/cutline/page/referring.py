"""Finding the phrases with which a text points at pictures."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import cast

from cutline.page.geometry import Bearing
from cutline.page.places import PLACE
from cutline.page.words import WORDS, any_of, either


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
    rf"\b{_PICTURE}(?P<plural>s)?\b(?P<after>(?:,? (?:and |{_SHOWN} )?{_WHERE}){{0,2}})",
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


def _openings(*lists: str) -> set[str]:
    """The plain letters that the listed patterns start with."""
    patterns = (pattern for name in lists for pattern in WORDS["deixis"][name])
    found = {re.split(r"\w\?|\W", pattern)[0] for pattern in patterns}
    return {word for word in found if not any(other in word for other in found - {word})}


# Every reference holds one of these, in lower case. Only figure numbers are known beyond English.
_TRIGGERS = _openings("numbered")
_ENGLISH_TRIGGERS = _openings("numbered", "pictures", "shown") | {" row,", "above", "below"}


def may_refer(texts: list[str], language: str = "") -> list[int]:
    """The positions of the texts that are worth searching, which on most pages are few."""
    is_english = language[:2].lower() in ("en", "")
    lowered = [text.lower() for text in texts]
    ends = list(accumulate(map(len, lowered)))
    joined, found = "".join(lowered), set()
    for trigger in _ENGLISH_TRIGGERS if is_english else _TRIGGERS:
        at = joined.find(trigger)
        while at >= 0:
            found.add(position := bisect_right(ends, at))
            at = joined.find(trigger, ends[position])
    return sorted(found)


def references_in(text: str) -> list[Reference]:
    found = [*_numbered(text), *_noun_phrases(text), *_other_phrases(text)]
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


def _noun_phrases(text: str) -> Iterator[Reference]:
    for found in _NOUN_PHRASE.finditer(text):
        before, after = found["before"] or "", found["after"]
        bearing, places = _directions(before, after)
        start, end = found.span()
        is_qualified = _QUALIFIED.match(text, end)
        is_introduced = _INTRODUCED.search(text, max(start - 5, 0), start) and not is_qualified
        is_on_page = is_introduced or _SHOWS.match(text, end)
        if bearing or after:
            strength = 0.75 if before.lower().strip() in ("next", "previous") else 0.95
        elif places and (is_on_page or (_PLAIN_PLACE.search(places) and not is_qualified)):
            strength = 0.85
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
