"""What a question about an image asks for."""

import re
import tomllib
from pathlib import Path

from cutline.records import words_of

_PATTERNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_KINDS, IN_TEXT = (
    {kind: re.compile(pattern, re.I) for kind, pattern in _PATTERNS[table].items()}
    for table in ("kinds", "in_text")
)
_FILLERS = frozenset(_PATTERNS["fillers"])
_REASSURANCE = re.compile(_PATTERNS["reassurance"], re.I)


def kind_of(question: str) -> str:
    """One of those in `questions.toml`, or "open"."""
    plain = " ".join(question.replace("’", "'").split()).strip("?.! ")
    return next((kind for kind, pattern in _KINDS.items() if pattern.search(plain)), "open")


def is_bare(question: str, noun: str) -> bool:
    """Whether it asks nothing more of the noun, as "How many dogs are asleep?" does."""
    return words_of(question.lower().partition(noun.lower())[2]) <= _FILLERS


def denies(answer: str, noun: str) -> bool:
    return f" no {noun}".lower() in f" {answer}".lower()


def is_reassurance(text: str) -> bool:
    return bool(_REASSURANCE.search(text))
