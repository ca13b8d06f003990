"""Grouping tagged words into noun phrases."""

import re
from dataclasses import dataclass, field

from cutline.language import words
from cutline.language.lexicon import Lexicon
from cutline.language.tagging import Word

_CURRENCIES = ("$", "US$", "£", "€", "¥")
_IN_PHRASE = ("determiner", "number", "adjective", "noun", "name")
_YEAR = re.compile(r"(?:1[0-9]|20)\d\ds?")
_NOUNS = ("noun", "name")
_LONGEST_COMPOUND = 3


@dataclass(slots=True, eq=False)
class Phrase:
    """A noun phrase while its sentence is read. `parse.Noun` says what the fields mean."""

    label: str
    base: str | None
    span: range
    name_kind: str | None = None
    attributes: list[str] = field(default_factory=list)
    count: int | None = None
    negated: bool = False
    shown: float = 0.0


def chunk(sentence: list[Word], lexicon: Lexicon) -> list[Phrase | Word]:
    """The sentence with each noun phrase as one item."""
    items: list[Phrase | Word] = []
    start = 0
    while start < len(sentence):
        stop = _phrase_end(sentence, start)
        if stop > start:
            items.append(_phrase(sentence, range(start, stop), lexicon))
        elif _YEAR.fullmatch(sentence[start].text):
            items.append(Phrase(sentence[start].text, None, range(start, start + 1), "DATE"))
        else:
            items.append(sentence[start])
        start = max(stop, start + 1)
    return items


def _phrase_end(sentence: list[Word], start: int) -> int:
    end = start
    for position in range(start, len(sentence)):
        word = sentence[position]
        after = sentence[position + 1] if position + 1 < len(sentence) else word
        if end > start:
            before = sentence[position - 1]
            starts_another = word.starts_entity and before.entity and word.part == "name"
            starts_date = word.entity == "DATE" != before.entity
            if word.part not in _NOUNS or starts_another or starts_date:
                break
        elif word.part not in _IN_PHRASE:
            joins_adjectives = word.part in ("and", "comma", "adverb") and after.part == "adjective"
            if not (joins_adjectives and position > start):
                break
        if word.part in _NOUNS:
            end = position + 1
    return end


def _phrase(sentence: list[Word], span: range, lexicon: Lexicon) -> Phrase:
    inside = sentence[span.start : span.stop]
    head = inside[-1]
    if head.part == "name":
        phrase, used = _name(inside, span, lexicon)
    else:
        phrase, used = _common_noun(inside, span, lexicon)
    # What stands before a name is a title, and nothing that could be seen.
    for word in inside[:-used] if head.part != "name" else ():
        lower = word.text.lower()
        if lower in words.NEGATIONS:
            phrase.negated = True
        elif word.part == "number" and not _YEAR.fullmatch(lower):
            is_figure = lower.isdecimal() and len(lower) < 7
            phrase.count = int(lower) if is_figure else words.NUMBERS.get(lower)
        elif word.part in ("adjective", "noun") and lower not in words.VAGUE_ATTRIBUTES:
            phrase.attributes.append(word.text if word.entity else lower)
    # A size or a price: "a 40 watt bulb", "$5 burgers".
    is_price = any(
        word.text in _CURRENCIES for word in sentence[max(span.start - 1, 0) : span.stop]
    )
    most = 1 if inside[0].text.lower() in ("a", "an") else 12
    if is_price or (head.form == "NN" and (phrase.count or 0) > most):
        phrase.count = None
    if head.entity in ("DATE", "TIME") and head.part == "name":
        phrase.name_kind = "DATE"
    return phrase


def _name(inside: list[Word], span: range, lexicon: Lexicon) -> tuple[Phrase, int]:
    """A name, and how many words it takes. A title before it is left off."""
    used = 1
    while used < len(inside) and inside[~used].part == "name" and not inside[-used].starts_entity:
        used += 1
    while used > 2 and inside[-1].entity == "PERSON" and _is_title(inside[-used], lexicon):
        used -= 1
    label = " ".join(word.text for word in inside[-used:])
    return Phrase(label, lexicon.base(label, "n"), span, name_kind=inside[-1].entity), used


def _is_title(word: Word, lexicon: Lexicon) -> bool:
    return lexicon.is_common_word(word.text) and lexicon.is_a(word.text, "person.n.01")


def _common_noun(inside: list[Word], span: range, lexicon: Lexicon) -> tuple[Phrase, int]:
    texts = [word.text if word.part == "name" else word.text.lower() for word in inside]
    used, base = 1, lexicon.base(texts[-1], "n")
    for length in range(2, min(len(inside), _LONGEST_COMPOUND) + 1):
        compound = lexicon.base(" ".join(texts[-length:]), "n")
        if compound and _is_set_phrase(inside[-length], compound, lexicon):
            used, base = length, compound
    most = min(len(inside), _LONGEST_COMPOUND)
    while used < most and inside[~used].part in _NOUNS and texts[~used] not in words.MATERIALS:
        used += 1
    return Phrase(" ".join(texts[-used:]), base, span), used


def _is_set_phrase(first: Word, compound: str, lexicon: Lexicon) -> bool:
    """WordNet has "hot dog", but also "white house", "old man" and "blue sky"."""
    if first.part != "adjective":
        return first.part in _NOUNS
    is_plain = not words.PLAIN_ADJECTIVES.isdisjoint([first.text.lower(), first.lemma])
    is_kind = not is_plain or lexicon.is_a(compound, "animal.n.01", "food.n.01")
    return is_kind and lexicon.is_common_word(compound, "n")
