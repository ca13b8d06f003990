"""The words of buttons and hints that come with a caption."""

import re

from cutline.page.words import any_of

_CONTROL = re.compile(rf"[(\[]?\b{any_of('captions', 'controls')}\b[.!]?[)\]]?", re.I)
_HINT = re.compile("lick|tap |full|gallery|large|caption|größern|agrandir|image|photo|picture")
_LONE_CONTROL = re.compile(any_of("captions", "lone_controls"), re.I)


def without_controls(text: str) -> str:
    return " ".join(_CONTROL.sub("", text).split()) if _HINT.search(text.lower()) else text


def is_control(text: str) -> bool:
    return len(text) < 60 and _LONE_CONTROL.fullmatch(text.strip()) is not None
