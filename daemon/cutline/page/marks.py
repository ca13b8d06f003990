"""What an element's tag, class and role say it is for. Marks are bits, for speed."""

import re
from functools import lru_cache, reduce
from operator import or_

from cutline.page.snapshot import Node
from cutline.page.words import WORDS, either

CAPTION, CREDIT, CONTROL, BOILERPLATE, META, TEASER, ORNAMENT = (1 << bit for bit in range(7))
FIGURE, LINK, HEADING, CODE, ARTICLE, HEADER, ITEM, HIDDEN, PLAYER = (
    1 << bit for bit in range(7, 16)
)

_BY_NAME = {"caption": CAPTION, "credit": CREDIT, "control": CONTROL, "boilerplate": BOILERPLATE}
_BY_NAME |= {"meta": META, "teaser": TEASER, "ornament": ORNAMENT, "player": PLAYER}
_TAGS = {CAPTION: "figcaption caption", FIGURE: "figure", CONTROL: "button", ITEM: "li"}
_TAGS |= {BOILERPLATE: "nav footer", HEADER: "header", TEASER: "aside", META: "time address"}
_TAGS |= {ARTICLE: "article main", CODE: "pre", HEADING: "h1 h2 h3 h4 h5 h6"}
_BY_TAG = {tag: mark for mark, tags in _TAGS.items() for tag in tags.split()}
_NAME = re.compile(either([pattern for name in _BY_NAME for pattern in WORDS["names"][name]]))
_MARK_PATTERNS = [(re.compile(either(WORDS["names"][n])), mark) for n, mark in _BY_NAME.items()]
_UNSHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_NAMING_ATTRIBUTES = ("class", "id", "role", "itemprop", "data-testid", "data-component")
# Their classes describe the whole page: "has-sidebar", "single-author".
_PAGE_TAGS = frozenset(["html", "body", "main", "article"])


def marks_of(node: Node) -> int:
    marks = _BY_TAG.get(node.tag, 0)
    attributes = node.attributes
    if not attributes or node.tag in _PAGE_TAGS:
        return marks
    for attribute in _NAMING_ATTRIBUTES:
        if attribute in attributes:
            marks |= _marks_in(attributes[attribute][:300])
    if node.tag == "a" and "href" in attributes:
        marks |= LINK
    # An image that is hidden in this way is mostly waiting to be shown.
    is_styled = "style" in attributes and node.tag != "img"
    if "hidden" in attributes or (is_styled and _UNSHOWN.search(attributes["style"])):
        marks |= HIDDEN
    return marks


@lru_cache(maxsize=4096)
def _marks_in(names: str) -> int:
    marks = FIGURE if names == "figure" else 0
    for name in names.split():
        marks |= _marks_in_one(name)
    return marks


@lru_cache(maxsize=8192)
def _marks_in_one(name: str) -> int:
    """A page combines a few classes in many ways."""
    return reduce(or_, map(_mark_of_word, _NAME.findall(name.lower())), 0)


@lru_cache(maxsize=256)
def _mark_of_word(word: str) -> int:
    return next(mark for pattern, mark in _MARK_PATTERNS if pattern.fullmatch(word))
