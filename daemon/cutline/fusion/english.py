"""Articles and plurals for labels."""

import re
import tomllib
from pathlib import Path

_LISTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_UNCOUNTED, _DEFINITE = frozenset(_LISTS["uncounted"]), frozenset(_LISTS["definite"])
_PLURALS: dict[str, str] = _LISTS["plurals"]
_NUMBERS: dict[int, str] = dict(enumerate(_LISTS["numbers"], start=2))
_PLURAL = re.compile(r"(?<!s|u|i)(?<!en|mo)(?<!bra)s$|zebras$")


def is_countable(noun: str) -> bool:
    return noun == "people" or noun not in _UNCOUNTED | _DEFINITE


def with_article(noun: str, count: int | None = None) -> str:
    if count and count > 1:
        return f"{_NUMBERS.get(count, count)} {plural(noun)}"
    if noun in _DEFINITE:
        return f"the {noun}"
    if noun in _UNCOUNTED or _PLURAL.search(noun):
        return noun
    return f"an {noun}" if re.match(r"[aeio]|u(?!ni|k|te)|hour|SUV", noun) else f"a {noun}"


def plural(noun: str) -> str:
    start, space, last = noun.rpartition(" ")
    if last in _PLURALS.values() or _PLURAL.search(last):
        return noun
    regular = re.sub(r"(?<=[^aeiou])y$", "ie", last) + (
        "es" if re.search(r"(?:[sxz]|[cs]h)$", last) else "s"
    )
    return start + space + _PLURALS.get(last, regular)
