"""Quoting a caption, and the text in an image."""

import re

from cutline.records import Description
from cutline.render.locale import say

LONGEST_QUOTE = 140
_FEW_LINES, _FEW_SIGNS = 8, 4
_WORDED = re.compile(r"[^\W\d_]{2}|^(?:19|20)\d\d$")
_SENTENCE_END = re.compile(r"(?<=[a-z]{3})[.!?…] ")


def quoted(text: str, longest: int = LONGEST_QUOTE) -> str:
    text = shortened(text, longest)
    return say("quote", text=text) + ("" if text.endswith((".", "!", "?", "…", "。")) else ".")


def shortened(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    cut = text[:longest]
    ends = [end.start() for end in _SENTENCE_END.finditer(cut.partition(" (")[0] + " ")]
    is_whole = ends and ends[-1] > 20
    return cut[: ends[-1] + 1] if is_whole else f"{(cut.rpartition(' ')[0] or cut).rstrip(',')}…"


def body_of(description: Description) -> str:
    """The text below the heading as one line, without repeats, or stray figures like an axis's."""
    lines = (description.text or "").split("\n")[bool(description.heading) :]
    lines = list(dict.fromkeys(" ".join(line.split()) for line in lines))
    worded = [line for line in lines if _WORDED.search(line)]
    is_busy = description.type == "chart" or (len(lines) > _FEW_LINES and len(worded) > 1)
    text = before = ""
    for line in worded if is_busy else lines:
        runs_on = not text[-1:].isalnum() or (line[:1].islower() and before.count(" ") > 1)
        text, before = text + (f" {line}" if runs_on else f", {line}"), line
    # A few signs are mostly icons that were taken for text.
    is_stray = not worded and len("".join(lines)) < _FEW_SIGNS
    return "" if is_stray and description.type not in ("text", "logo") else text.strip()


def told_text(description: Description, longest: int = LONGEST_QUOTE) -> list[str]:
    parts = {"titled": description.heading, "reads": body_of(description)}
    return [say(name, quote=quoted(text, longest)) for name, text in parts.items() if text]
