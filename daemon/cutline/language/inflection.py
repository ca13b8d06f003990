"""Plurals and articles for English nouns."""

import re

from pluralizer import Pluralizer

from cutline.language import words
from cutline.records import words_of

_RULES = Pluralizer()
for _singular, _plural in words.PLURALS.items():
    _RULES.add_irregular_rule(_singular, _plural)


def is_countable(noun: str) -> bool:
    is_mass = any(f" {noun}".endswith(f" {word}") for word in words.UNCOUNTED)
    return not is_mass and noun not in words.DEFINITE


def plural(noun: str) -> str:
    """A plural stays as it is."""
    head, of, rest = noun.partition(" of ")
    start, space, last = head.rpartition(" ")
    is_abbreviation = last.isupper() and not last.endswith("S")
    return start + space + (f"{last}s" if is_abbreviation else _RULES.plural(last)) + of + rest


def is_named_in(noun: str, text: str) -> bool:
    """By its last word, in the singular or the plural."""
    last = noun.lower().split()[-1]
    return not words_of(text).isdisjoint([last, plural(last), _RULES.singular(last)])


def spelled(count: int) -> str:
    return next((word for word, value in words.NUMBERS.items() if value == count), str(count))


def article(text: str) -> str:
    # An abbreviation goes by the name of its first letter.
    is_vowel = re.match(r"(?i:[aio]|e(?!u|we)|u(?!ni|k|te|s[eub])|hour)|[FHLMNRSX][A-Z-]", text)
    return "an" if is_vowel else "a"


def with_article(noun: str, count: int | None = None) -> str:
    if count and count > 1:
        return f"{spelled(count)} {plural(noun)}"
    head = noun.partition(" of ")[0]
    last = head.rpartition(" ")[2]
    if not is_countable(head) or _RULES.singular(last) != last:
        return f"the {noun}" if noun in words.DEFINITE else noun
    return f"{article(noun)} {noun}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
