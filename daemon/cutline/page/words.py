"""The word lists of `words.toml`, as pieces of regular expressions."""

import tomllib
from pathlib import Path
from typing import Any

WORDS: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def any_of(section: str, name: str) -> str:
    return either(WORDS[section][name])


def either(patterns: list[str]) -> str:
    return f"(?:{'|'.join(patterns)})"
