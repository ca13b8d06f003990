"""Telling a caption from its credit, by its words, its place and how it is set."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from cutline.clues import Clues, log_odds
from cutline.page.words import WORDS, any_of, either

_COPYRIGHT = r"[©ⓒ]|\(c\)\s|（[CＣ]）"
_LABELLED = (
    rf"(?i:{any_of('captions', 'credit')}(?:\s?[:：=]|(?: by| courtesy(?: of)?| via)\b:?|(?<=\.)))"
)
_OPENING = rf"(?:{_COPYRIGHT}|{_LABELLED}|(?i:courtesy(?: of)?)\b)"
_LABEL = re.compile(rf"(?:(?<!\w)|(?=[©ⓒ（])){_OPENING}(?=.{{2}})")
_LABEL_HINTS = (*"©ⓒ（:：=", "(c)", " by ", " via ", "ourtesy", "ot. ")
_LEADING_LABEL = re.compile(rf"^(?:{_OPENING}\s*)+")
_LONE_LABEL = re.compile(rf"\s*{any_of('captions', 'lone_credit')}[\s.…,:]*", re.I)
_NAMES = [name if name[:2].isupper() else f"(?i:{name})" for name in WORDS["captions"]["agency"]]
# Not the start of a longer name, nor the state of "Erie, PA".
_AGENCY = re.compile(rf"\b(?!(?<=, )\w\w$){either(_NAMES)}(?=\s*(?:[/,|()-]|via |\.?$))")
_AFTER_NAME = re.compile(rf"(?<=.){any_of('captions', 'after_credit')}$")
_REMARK = re.compile(
    rf"\(?{any_of('captions', 'credit')}\)?|{any_of('captions', 'pointing')}", re.I
)
_BARE_LABEL = re.compile(rf"(?i:{any_of('captions', 'credit')})[ -]+(?=[A-ZÀ-Þ])")
_FOR = rf" (?i:{any_of('captions', 'works_for')}) "
_WORD_OF_NAME = r"[A-ZÀ-Þ][\w.'’-]++"
_PERSON_AND_OUTLET = re.compile(
    rf"{_WORD_OF_NAME}(?: {_WORD_OF_NAME}){{1,2}}(?: ?/ ?|{_FOR})[A-ZÀ-Þ«]"
)
_FIRST_PART = re.compile(r"[(\[][^()\[\]]{2,80}[)\]] |.{2,80}?\w{3}(?:\.| [|–—]) ")
_PARTICLE = re.compile(any_of("captions", "particles"))
# A full stop after an initial or a short title ends no sentence.
_SENTENCE_END = re.compile(r"(?:(?:(?<!\b\w)(?<!\b[A-Z][a-z])\.|[!?。])[\"”“»’)]*|[\"”»])\s*$")
_START = re.compile(r"(?<=[.!?|/–—•\"”“»’)] )|(?<= - )|(?<=[。|＝])|(?=[(\[（【])")
_CLOSERS = {"(": ")", "[": "]", "（": "）", "【": "】"}
_EDGES = " |/–—-·•,¶＝"
_LONGEST_CREDIT, _MOST_WORDS, _MOST_PLAIN_WORDS = 200, 14, 2


class Setting(NamedTuple):
    """How the text is set from some place on."""

    is_restyled: bool
    is_byline: bool


@dataclass(slots=True)
class Ending:
    before: str
    text: str
    """Without its brackets."""
    is_bracketed: bool
    is_labelled: bool
    setting: Setting | None
    """None unless an element starts there."""


_ALWAYS: Clues[Ending] = Clues()
# A label says that a credit follows, whatever its words and type are.
_IF_UNLABELLED: Clues[Ending] = Clues()

# In log odds. Few labelled pages have credits, so these are set by reasoning and not fitted.
_WEIGHTS = {
    "bias": -3.0,
    "labelled": 9.0,
    "agency": 4.0,
    "closing_label": 4.0,
    "names_with_slash": 1.8,
    "person_and_outlet": 1.0,
    "bare_label": 1.0,
    "after_sentence": 2.5,
    "after_separator": 1.5,
    "all_there_is": 0.5,
    "bracketed": 1.0,
    "bracketed_whole": 2.0,
    "own_element": 1.0,
    "restyled": 1.0,
    "byline": 3.0,
    "caseless_name": 1.0,
    "plain_words": -2.5,
    "figures": -2.0,
    "full_stop": -2.5,
    "announces_names": -3.0,
    "remark": -6.0,
}


def split_credit(
    text: str, settings: Mapping[int, Setting] | None = None, earlier: str = ""
) -> tuple[str, str]:
    """A caption's own words, and the credit at its end or its start.

    `settings` are by the places where an element starts, and `earlier` is the line before.
    """
    if not text:
        return "", ""
    best, least = None, 0.0
    for start, ending in _endings(text, settings or {}, earlier):
        strengths = _ALWAYS.measure(ending)
        if not ending.is_labelled:
            strengths |= _IF_UNLABELLED.measure(ending)
        if (odds := log_odds(strengths, _WEIGHTS)) > least:
            best, least = (text[:start].strip(_EDGES), bare_credit(ending.text)), odds
    return best or _split_opening(text) or (text.strip(_EDGES), "")


def _split_opening(text: str) -> tuple[str, str] | None:
    """A credit seldom comes first, so there it must name an outlet or bear a ©."""
    first = _FIRST_PART.match(text) if text[0] in "([" or _LABEL.match(text) else None
    if not first or not text[first.end() : first.end() + 1].isupper():
        return None
    credit = bare_credit(first[0].strip(". "))
    is_sure = "©" in first[0] or _PERSON_AND_OUTLET.match(credit) or _AGENCY.search(credit)
    return (text[first.end() :], credit) if is_sure and not _count_plain(credit.split()) else None


def bare_credit(credit: str) -> str:
    """The credit without its label: "Photo: A. Lee" gives "A. Lee"."""
    credit = credit.strip(_EDGES)
    if credit and _CLOSERS.get(credit[0]) == credit[-1]:
        credit = credit[1:-1]
    return _LEADING_LABEL.sub("", credit).strip(_EDGES)


def is_label(text: str) -> bool:
    return len(text) < 30 and _LONE_LABEL.fullmatch(text) is not None


def _endings(
    text: str, settings: Mapping[int, Setting], earlier: str
) -> Iterator[tuple[int, Ending]]:
    """The longest first."""
    earliest = max(len(text) - _LONGEST_CREDIT, 0)
    is_hinted = any(map(text[earliest:].__contains__, _LABEL_HINTS))
    labels = set(_labels(text, earliest)) if is_hinted else set()
    # Most texts end as a sentence does, and are spared the weighing.
    is_sentence = text.endswith((".", "?", "!", "”", "“", '"', "。")) and text[-2:] != ")."
    if is_sentence and not labels and "/" not in text[-40:]:
        return
    names = _start_of_names(text, earliest)
    starts = {*settings, *(found.start() for found in _START.finditer(text, names))}
    # Alone, a few names are a title.
    if (
        earlier
        or text[:1] in _CLOSERS
        or (not names and _PERSON_AND_OUTLET.match(text))
        or (not names and (_AGENCY.search(text, len(text) - 30) or _AFTER_NAME.search(text[-30:])))
    ):
        starts.add(0)
    for start in sorted({start for start in starts if names <= start < len(text)} | labels):
        ending, before = text[start:].strip(), text[:start] or earlier
        closer = _CLOSERS.get(ending[:1]) if not _LABEL.match(ending) else None
        inside, found, rest = ending[1:].rpartition(closer) if closer else ("", "", "")
        is_bracketed = bool(found) and not rest.strip(" .")
        ending = inside.strip() if is_bracketed else ending
        if any(map(str.isalpha, ending)) or start in labels:
            yield start, Ending(before, ending, is_bracketed, start in labels, settings.get(start))


def _labels(text: str, earliest: int) -> Iterator[int]:
    for found in _LABEL.finditer(text, earliest):
        start, before = found.start(), text[: found.start()].rstrip()
        if before[-1:] in _CLOSERS:
            yield len(before) - 1
        elif not before:
            # "Photo: the harbour at dawn in winter" is a caption.
            words = bare_credit(text).split()
            most = max(_MOST_PLAIN_WORDS, len(words) / 2)
            if ("©" in text or _count_plain(words) <= most) and not _split_opening(text):
                yield start
        elif _AGENCY.fullmatch(before.rpartition(" ")[2].rpartition("/")[2]):
            continue  # "Getty Images via".
        elif not text[start].islower() or before[-1] in ".|/–—":  # Not "a photo by the window".
            yield start


def _start_of_names(text: str, earliest: int) -> int:
    """Going back from the end, where the text begins to read as a sentence."""
    start, plain = len(text) + 1, 0
    for word in reversed(text[earliest:].rsplit(" ", _MOST_WORDS)[-_MOST_WORDS:]):
        start -= len(word) + 1
        if word.islower() and (plain := plain + _count_plain([word])) > _MOST_PLAIN_WORDS:
            break
    return start


def _count_plain(words: list[str]) -> int:
    """A user's name may be in lower case too, but then it stands by a slash."""
    small = (word.strip("().,:;") for word in words if word.islower() and "/" not in word)
    return sum(not (_PARTICLE.fullmatch(word) or _AGENCY.fullmatch(word)) for word in small)


@_ALWAYS.add()
def labelled(e: Ending) -> float:
    return e.is_labelled


@_ALWAYS.add()
def all_there_is(e: Ending) -> float:
    return not e.before and (4 if not e.is_labelled and agency(e) else 1)


@_ALWAYS.add()
def bracketed(e: Ending) -> float:
    return e.is_bracketed


@_ALWAYS.add()
def bracketed_whole(e: Ending) -> float:
    return e.is_bracketed and not e.before


@_ALWAYS.add()
def caseless_name(e: Ending) -> float:
    """In a script that has spaces but no capitals, only its shortness tells a name."""
    has_spaces = " " in e.before and unicodedata.category(e.text[:1] or " ") == "Lo"
    return has_spaces and e.text.count(" ") < 2 and len(e.text) < 12


@_IF_UNLABELLED.add()
def agency(e: Ending) -> float:
    return _AGENCY.search(e.text) is not None


@_IF_UNLABELLED.add()
def closing_label(e: Ending) -> float:
    return not agency(e) and _AFTER_NAME.search(e.text[-30:]) is not None


@_IF_UNLABELLED.add()
def names_with_slash(e: Ending) -> float:
    return "/" in e.text.strip("/") and "//" not in e.text


@_IF_UNLABELLED.add()
def person_and_outlet(e: Ending) -> float:
    return _PERSON_AND_OUTLET.match(e.text) is not None


@_IF_UNLABELLED.add()
def bare_label(e: Ending) -> float:
    """As in "Photo Ann Roe", but not "Picture Perfect"."""
    found = _BARE_LABEL.match(e.text)
    return found is not None and " " in e.text[found.end() :]


@_IF_UNLABELLED.add()
def after_sentence(e: Ending) -> float:
    return _SENTENCE_END.search(e.before[-8:]) is not None


@_IF_UNLABELLED.add()
def after_separator(e: Ending) -> float:
    return e.before.rstrip()[-1:] in ("|", "/", "–", "—", "-", "•", "＝")


@_IF_UNLABELLED.add()
def own_element(e: Ending) -> float:
    return e.setting is not None


@_IF_UNLABELLED.add()
def restyled(e: Ending) -> float:
    return e.setting is not None and e.setting.is_restyled


@_IF_UNLABELLED.add()
def byline(e: Ending) -> float:
    return e.setting is not None and e.setting.is_byline


@_IF_UNLABELLED.add()
def plain_words(e: Ending) -> float:
    words = e.text.split()[bool(_BARE_LABEL.match(e.text)) : -1 if closing_label(e) else None]
    if unicodedata.category(e.text[0]) == "Lo":
        return max(len(words) - 3, len(e.text) // 20, 0)
    # The name before an agency is a user's.
    return _count_plain(words[len(words) > 2 and words[1] in "/-" :])


@_IF_UNLABELLED.add()
def figures(e: Ending) -> float:
    return any(map(str.isdigit, _AGENCY.sub("", e.text)))


@_IF_UNLABELLED.add()
def full_stop(e: Ending) -> float:
    return not closing_label(e) and e.text.endswith((".", "!", "?", "。", "”", '"'))


@_IF_UNLABELLED.add()
def announces_names(e: Ending) -> float:
    """As in "From left: Ann Roe"."""
    return ":" in e.text and not agency(e)


@_IF_UNLABELLED.add()
def remark(e: Ending) -> float:
    """As in "(File photo)" and "(Left)"."""
    return _REMARK.fullmatch(f"({e.text})") is not None
