"""The word lists of `words.toml`, as pieces of regular expressions."""

import re
import tomllib
from pathlib import Path
from typing import Any

WORDS: dict[str, Any] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def any_of(section: str, name: str) -> str:
    return either(WORDS[section][name])


def either(patterns: list[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


def openings(patterns: list[str]) -> set[str]:
    """The plain letters that they start with, without those that hold another's."""
    found = {re.split(r"\w\?|\W", pattern)[0] for pattern in patterns}
    return {word for word in found if not any(other in word for other in found - {word})}
