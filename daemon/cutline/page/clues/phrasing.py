"""Clues in what a passage says."""

import re
from functools import lru_cache
from math import log2

from cutline.clues import Clues
from cutline.page.candidates import Candidate
from cutline.page.layout import OPENING
from cutline.page.passages import FIGURE_NUMBER
from cutline.page.words import any_of

CLUES: Clues[Candidate] = Clues()
clue = CLUES.add

_POINTING = re.compile(any_of("captions", "pointing"))
_OPPOSITE = {"above": "below", "below": "above", "left": "right", "right": "left", "over": "here"}
_LONG_WORD = re.compile(r"[^\W\d_]{5,}")
_LETTER = re.compile(r"[^\W\d_]")
_BYLINE = re.compile(rf"(?i:{any_of('captions', 'by')}) [A-ZÀ-Þ]\w+ [A-ZÀ-Þ][\w-]+(?:$|,| \d)")
_RUNNING_TIME = re.compile(r"\d:\d\d ?min\b|\| \d\d?:\d\d$", re.I)
_SITE_NOTICE = re.compile(r"^\d{4} ?[-–] ?\d{4}\b|rights reserved", re.I)
_PRICE = re.compile(r"[$€£¥]\s?\d|\d\s?€")


@clue("long")
def long(c: Candidate) -> float:
    return max(log2(len(c.passage.text) / 150), 0)


@clue("very short")
def very_short(c: Candidate) -> float:
    return len(c.passage.text.encode()) < 14


@clue("numbered as a figure")
def numbered(c: Candidate) -> float:
    text = c.passage.text
    found = FIGURE_NUMBER.match(text)
    # "Figure 3 shows …" is prose.
    return found is not None and not text[found.end() :].lstrip(" ,")[:1].islower()


@clue("has a credit")
def credited(c: Candidate) -> float:
    return bool(c.passage.credit)


@clue("the site's copyright notice")
def site_notice(c: Candidate) -> float:
    return not c.passage.marked and _SITE_NOTICE.search(c.passage.credit) is not None


@clue("points into the picture")
def points_inside(c: Candidate) -> float:
    return _POINTING.search(c.passage.text[:300].lower()) is not None


@clue("points at the image")
def points_here(c: Candidate) -> float:
    if c.passage.meant is not None:
        return c.image in c.passage.meant
    side = c.bearing or ("below" if c.passage.root > c.image.node else "above")
    return c.passage.text[:7].lower().startswith(f"{_OPPOSITE[side]}:")


@clue("points at another image")
def points_elsewhere(c: Candidate) -> float:
    return c.passage.meant is not None and c.image not in c.passage.meant


@clue("leads into what follows")
def lead_in(c: Candidate) -> float:
    return c.passage.text.endswith((":", "："))


@clue("a date or a number")
def numeric(c: Candidate) -> float:
    text = c.passage.text
    return len(text) < 40 and len(_LETTER.findall(text)) < len(text) / 2


@clue("a byline")
def byline(c: Candidate) -> float:
    return _BYLINE.match(c.passage.text) is not None and len(c.passage.text) < 80


@clue("has a running time")
def running_time(c: Candidate) -> float:
    return not c.passage.marked and _RUNNING_TIME.search(c.passage.text[-20:]) is not None


@clue("a price")
def price(c: Candidate) -> float:
    text = c.passage.text
    # In a caption, a price among words is a remark.
    is_remark = c.passage.marked and len(_LONG_WORD.findall(text)) > 1
    return len(text) < 30 and not is_remark and _PRICE.search(text) is not None


@clue("repeats the alt text")
def same_as_alt(c: Candidate) -> float:
    alt, text = c.image.alt or "", c.passage.text
    return len(alt) > 5 and (text[:OPENING] in alt or (len(alt) > 15 and alt[:OPENING] in text))


@clue("shares words with the alt text or file name")
def shares_words(c: Candidate) -> float:
    hidden = _long_words(f"{c.image.alt or ''} {c.image.file_name}"[:300])
    if not hidden:
        return 0
    text = c.passage.text[:300].lower()
    return sum(word in text for word in hidden) / len(hidden)


@clue("the page's title")
def page_title(c: Candidate) -> float:
    return c.passage.text[:OPENING] in c.layout.tree.snapshot.title


@clue("a caption in the page's metadata")
def declared(c: Candidate) -> float:
    return c.passage.text[:OPENING] in c.layout.declared_captions


@lru_cache(maxsize=8)
def _long_words(text: str) -> frozenset[str]:
    """Long words stand in for rare ones, in any language."""
    return frozenset(_LONG_WORD.findall(text.lower()))
