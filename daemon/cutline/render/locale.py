"""The strings of the language that descriptions are written in."""

import re
import tomllib
from pathlib import Path

_STRINGS = tomllib.loads((Path(__file__).with_name("locales") / "en.toml").read_text("utf-8"))

TYPES: dict[str, str] = _STRINGS["types"]
QUALITIES: dict[str, str] = _STRINGS["qualities"]
SOURCES: dict[str, str] = _STRINGS["sources"]
ROWS: dict[str, str] = _STRINGS["rows"]
TOPICS: dict[str, str] = _STRINGS["topics"]
UNREMARKABLE: list[str] = _STRINGS["unremarkable"]
ARTWORKS: list[str] = _STRINGS["artworks"]
MEDIA: list[str] = _STRINGS["media"]
SOMEONE = [re.compile(pattern) for pattern in _STRINGS["someone"]]
PLACES: list[list[str]] = _STRINGS["places"]
COLOURS: list[str] = _STRINGS["colour_names"]
LOOKS: list[str] = _STRINGS["told_looks"]
ANSWER_SOURCES: dict[str, str] = _STRINGS["answer_sources"]
TIMES: dict[str, str] = _STRINGS["times"]


def listed(items: list[str]) -> str:
    *first, last = items or [""]
    return say("last_of_list", first=", ".join(first), last=last) if first else last


def say(name: str, **values: object) -> str:
    return str(_STRINGS[name].format(**values))
