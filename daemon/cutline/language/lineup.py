"""Captions that name people by where they stand: "from left: A, B and C"."""

import re

_DIRECTION = re.compile(
    r"[(\[]?\b(?:pictured,? )?(?:(?P<leftwards>from (?:the )?right(?: to left)?|right[ -]to[ -]left"
    r"|r ?(?:-|–|to) ?l)|from (?:the )?left(?: to right)?|left[ -]to[ -]right|l ?(?:-|–|to) ?r)\b"
    r"[)\]]?(?: are| is)?[:,]?",
    re.I,
)
_SEVERAL_ROWS = re.compile(r"\b(?:rows?|clockwise|seated|standing|front|back|top|bottom)\b", re.I)
_WORD = r"(?:[A-Z]\.|[A-ZÀ-ÖØ-ÞĀ-Ž][\w'’-]*)"
_NAME = rf"{_WORD}(?: (?:(?:van|von|de[lnr]?|d[aiu]|la|bin|al) )*{_WORD})*"
_PLACES = {"left": 0, "l": 0, "centre": 1, "center": 1, "middle": 1, "c": 1, "right": 2, "r": 2}
_PLACED = re.compile(rf"({_NAME})(?: \(|, )((?i:{'|'.join(_PLACES)}))(?:[),.]|$)")
_SEPARATOR = re.compile(r"[,;] (?:and |& )?| (?:and|&) ")
_SENTENCE_END = re.compile(r"(?<=\w{3})[.!?](?: |$)")


def names_from_left(caption: str) -> list[str]:
    """Everyone in the picture, or nobody unless the caption is plain about them all."""
    if _SEVERAL_ROWS.search(caption):
        return []
    if placed := _PLACED.findall(caption):
        by_place = {_PLACES[place.lower()]: name for name, place in placed}
        is_whole = len(by_place) == len(placed) and {0, 2} <= by_place.keys()
        return [by_place[place] for place in sorted(by_place)] if is_whole else []
    direction = _DIRECTION.search(caption)
    if direction is None:
        return []
    before, after = caption[: direction.start()], caption[direction.end() :]
    names = _listed(_SENTENCE_END.split(after)[0]) or _listed(_SENTENCE_END.split(before)[-1])
    return names[::-1] if direction["leftwards"] else names


def _listed(text: str) -> list[str]:
    """The names of a list. A job may come before each, and the sentence go on after the last."""
    names = []
    separators = [*_SEPARATOR.findall(text), ""]
    for item, before in zip(_SEPARATOR.split(text), ["", *separators], strict=False):
        if item.strip().isdecimal():
            continue  # An age.
        found = re.search(_NAME, item)
        if found is None:
            return []
        rest = item[found.end() :].split()
        # In "Siemens chief Joe Kaeser", the first capitals are not the person's.
        if " " not in found[0] and len(rest) > 1 and rest[1][0].isupper() and len(rest[0]) > 4:
            found = re.search(_NAME, item[found.end() :]) or found
        names.append(found[0])
        if "and" in before or "&" in before:
            break
    return names if len(names) > 1 else []
