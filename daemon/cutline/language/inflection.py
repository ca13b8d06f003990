"""Plurals and articles for English nouns."""

import re

from pluralizer import Pluralizer

from cutline.language import words

_RULES = Pluralizer()
for _singular, _plural in words.PLURALS.items():
    _RULES.add_irregular_rule(_singular, _plural)


def is_countable(noun: str) -> bool:
    return noun not in words.UNCOUNTED and noun not in words.DEFINITE


def plural(noun: str) -> str:
    """A plural stays as it is."""
    start, space, last = noun.rpartition(" ")
    is_abbreviation = last.isupper() and not last.endswith("S")
    return start + space + (f"{last}s" if is_abbreviation else _RULES.plural(last))


def with_article(noun: str, count: int | None = None) -> str:
    if count and count > 1:
        spelled = next((word for word, value in words.NUMBERS.items() if value == count), count)
        return f"{spelled} {plural(noun)}"
    last = noun.rpartition(" ")[2]
    if not is_countable(noun) or _RULES.singular(last) != last:
        return f"the {noun}" if noun in words.DEFINITE else noun
    # An abbreviation goes by the name of its first letter.
    is_vowel = re.match(r"(?i:[aio]|e(?!u|we)|u(?!ni|k|te|s[eu])|hour)|[FHLMNRSX][A-Z]", noun)
    return f"an {noun}" if is_vowel else f"a {noun}"
