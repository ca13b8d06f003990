"""Phrases that point at pictures in the languages of `pointing.toml`, put into English words."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from cutline.page.words import either, openings


class Phrase(NamedTuple):
    start: int
    end: int
    places: list[str]
    plural: bool


class Grammar:
    def __init__(self, words: dict[str, Any]) -> None:
        self.triggers = openings([*words["picture"], *words["pictures"]])
        """Every phrase holds one of these, in lower case."""
        named = (f"(?P<{name}>{either(forms)})" for name, forms in words["places"].items())
        place = either([form for forms in words["places"].values() for form in forms])
        # Some languages write "the left photo" or "top left" as one word.
        self._place = re.compile(rf"{either(list(named))}(?={place}?(?:\b|$))", re.I)
        outside = "".join(rf"(?<!\b{word} )" for word in words["within"])
        self._phrase = re.compile(
            rf"{outside}\b(?P<before>(?:{place}[ -]?){{0,2}})"
            rf"(?:(?P<plural>{either(words['pictures'])})|{either(words['picture'])})\b"
            rf"(?P<after>(?:(?: {either(words['links'])}){{0,3}} {place}{{1,2}}\b"
            rf"(?! {either(words['objects'])}\b)){{0,2}})",
            re.I,
        )

    def phrases(self, text: str) -> Iterator[Phrase]:
        for found in self._phrase.finditer(text):
            words = self._place.finditer(f"{found['before']} {found['after']}")
            if places := [str(word.lastgroup) for word in words]:
                yield Phrase(*found.span(), places, bool(found["plural"]))


@lru_cache(maxsize=16)
def grammar_of(language: str) -> Grammar | None:
    words = _languages().get(language)
    return words and Grammar(words)


@cache
def _languages() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("pointing.toml").read_text("utf-8"))
