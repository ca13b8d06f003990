"""The strings of the language that descriptions are written in."""

import tomllib
from pathlib import Path

_STRINGS = tomllib.loads((Path(__file__).with_name("locales") / "en.toml").read_text("utf-8"))

TYPES: dict[str, str] = _STRINGS["types"]
QUALITIES: dict[str, str] = _STRINGS["qualities"]
SOURCES: dict[str, str] = _STRINGS["sources"]
ROWS: dict[str, str] = _STRINGS["rows"]
TOPICS: dict[str, str] = _STRINGS["topics"]
UNREMARKABLE: list[str] = _STRINGS["unremarkable"]


def say(name: str, **values: object) -> str:
    return str(_STRINGS[name].format(**values))
