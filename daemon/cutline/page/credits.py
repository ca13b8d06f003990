"""Telling a caption from its credit, and from the controls that come with it."""

import re

from cutline.page.words import any_of

_LABEL = any_of("captions", "credit")
_AGENCY = any_of("captions", "agency")
_COPYRIGHT = r"[©ⓒ]|\(c\)\s|（[CＣ]）"
_LABELLED = rf"(?i:{_LABEL})(?:\s?[:：=]|(?i: by| courtesy(?: of)?| via)\b:?)"
_OPENING = rf"(?:{_COPYRIGHT}|{_LABELLED}|(?i:courtesy of))"
_NAME = r"(?:[A-Z]\.|[A-ZÀ-Þ][\w'’&-]*|via|for|de|van|von)"
_AGENCY_LINE = rf"(?:{_NAME}[ /,|]+){{0,6}}{_AGENCY}\b(?:[ /,|-]+(?:{_NAME}|{_AGENCY})){{0,8}}"
_IN_BRACKETS = r"(?:[^()\[\]]|\([^()]*\))"
_CREDITS = [
    re.compile(rf"[(\[（]\s*({_OPENING}{_IN_BRACKETS}+|{_AGENCY_LINE})[)\]）][\s.]*$"),
    # A label counts only where a sentence could start: not in "a photo by the window".
    re.compile(rf"(?:(?<![^\s.|)])(?![a-z])|(?=[©ⓒ（]))({_OPENING}.{{2,160}})$"),
    re.compile(rf"(?:^|(?<=[.!?|”\"] ))({_AGENCY_LINE})$"),
    re.compile(rf"^((?:\S+ ){{1,3}}[-/] {_AGENCY}|\({_NAME}(?: {_NAME}){{0,3}}\))$"),
]
_HINT = re.compile(rf"[©ⓒ（:：=]|\(c\)|^\(| by | via |ourtesy|{_AGENCY}")
_LEADING_LABEL = re.compile(rf"^(?:{_OPENING}\s*)+")
_CONTROL = re.compile(rf"[(\[]?\b{any_of('captions', 'controls')}\b[.!]?[)\]]?", re.I)
_CONTROL_HINT = re.compile("lick|tap |full|gallery|large|caption|größern|agrandir")
_LONE_CONTROL = re.compile(any_of("captions", "lone_controls"), re.I)
_EDGES = " |/–—-·•,¶"
_LONGEST_CREDIT = 200


def split_credit(text: str) -> tuple[str, str]:
    """A caption's own words, and the credit at its end."""
    start = max(len(text) - _LONGEST_CREDIT, 0)
    if _HINT.search(text, start):
        matches = filter(None, (pattern.search(text, start) for pattern in _CREDITS))
        found = min(matches, key=lambda match: match.start(), default=None)
        if found and not (found.start() == 0 and _reads_as_sentence(found[1])):
            return text[: found.start()].strip(_EDGES), bare_credit(found[1])
    return text.strip(_EDGES), ""


def bare_credit(credit: str) -> str:
    """The credit without its label: "Photo: A. Lee" gives "A. Lee"."""
    credit = credit.strip(_EDGES)
    if credit[:1] in "([" and credit[-1:] in ")]":
        credit = credit[1:-1]
    return _LEADING_LABEL.sub("", credit).strip(_EDGES)


def without_controls(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split()) if _CONTROL_HINT.search(text.lower()) else text


def is_control(text: str) -> bool:
    return len(text) < 60 and _LONE_CONTROL.fullmatch(text.strip()) is not None


def _reads_as_sentence(text: str) -> bool:
    """ "Photo: the harbour at dawn in winter" is a caption, although it starts like a credit."""
    words = bare_credit(text).split()
    plain = sum(word.isalpha() and word.islower() for word in words)
    return "©" not in text and plain > max(2, len(words) / 2)
