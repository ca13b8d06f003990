"""A model's sentence, and the ways to change it that leave it a whole sentence."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass

from cutline.language import words
from cutline.language.inflection import article, capitalised, plural, with_article
from cutline.language.parse import Noun
from cutline.language.phrases import Phrase
from cutline.language.tagging import Word

QUOTATION = re.compile(r'["“][^"”]*(?:["”]|$)')
_FEWEST_WORDS = 5
_NEUTRAL = {"his": "their", "him": "them", "himself": "themselves", "herself": "themselves"}


@dataclass(frozen=True)
class Span:
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class Claim:
    """A noun phrase: that the picture shows this thing, and that it is like this."""

    noun: Noun
    name: Span
    modifiers: tuple[Span, ...]

    def is_modified_by(self, span: Span) -> bool:
        is_in_compound = self.name.start <= span.start < span.end < self.name.end
        is_ordinal = re.fullmatch(r"\d+(?:st|nd|rd|th)", span.text)  # Its noun needs it.
        return (
            self.noun.name_kind is None
            and not is_ordinal
            and (is_in_compound or span in self.modifiers)
        )


@dataclass(frozen=True)
class Draft:
    """Its methods give a new text, or an empty one where no sentence would be left."""

    text: str
    claims: tuple[Claim, ...]
    literals: tuple[Span, ...]
    """Names, figures and quotations, which cannot be told from looks."""
    ends: tuple[int, ...]
    """Where it could stop."""

    def find(self, wanted: Container[str]) -> list[Span]:
        """Its words that are among these."""
        found = re.finditer(r"\w+", self.text)
        return [Span(word[0], word.start()) for word in found if word[0].lower() in wanted]

    def replaced(self, span: Span, new: str) -> str:
        before, rest = self.text[: span.start], new + self.text[span.end :]
        if not new:  # What joined a modifier to the next, or to the one before, goes with it.
            before = re.sub(r"(?:,| and)? $", " ", before) if rest[:1] == " " else before
            rest = re.sub(r"^(?:-\w+| colou?red)?(?:,? and|,)? ", "", rest)
        return capitalised(re.sub(r"\b[Aa]n? $", f"{article(rest)} ", before) + rest)

    def renamed(self, claim: Claim, noun: str) -> str:
        if not claim.noun.is_singular:
            return self.replaced(claim.name, plural(noun))
        takes_article = with_article(noun) != noun
        return self.replaced(claim.name, noun) if takes_article else self.text

    def with_person(self, claim: Claim) -> str:
        text = self.replaced(claim.name, "person" if claim.noun.is_singular else "people")
        text = re.sub(r"\ba person and (?:a )?person\b", "two people", text, flags=re.I)
        text = re.sub(r"\bher\b( \w)?", lambda her: f"their{her[1]}" if her[1] else "them", text)
        return capitalised(" ".join(_NEUTRAL.get(word, word) for word in text.split()))

    def ended_before(self, span: Span) -> str:
        text = self.text[: max((end for end in self.ends if end <= span.start), default=0)]
        # A list that has lost its last item needs its "and" again.
        text = re.sub(r", (?=(?:an?|the|some) (?:(?!and\b|\w+ing\b)[\w-]+ ?){1,4}$)", " and ", text)
        return text if len(text.split()) >= _FEWEST_WORDS else ""


def spans_of(text: str, sentence: list[Word]) -> list[Span]:
    """The tagger leaves some signs out and may lower capitals, so its words are found again."""
    spans, position = [], 0
    for word in sentence:
        start = text.lower().find(word.text.lower(), position)
        start, position = (start, start + len(word.text)) if start >= 0 else (position, position)
        spans.append(Span(text[start:position], start))
    return spans


def claim_of(noun: Noun, phrase: Phrase, sentence: list[Word], spans: list[Span]) -> Claim:
    first = phrase.span.stop - len(noun.label.split())
    name = Span(" ".join(s.text for s in spans[first : phrase.span.stop]), spans[first].start)
    before = range(phrase.span.start, first)
    parts = "adjective", "number", "noun", "name"
    return Claim(noun, name, tuple(spans[n] for n in before if sentence[n].part in parts))


def ends_of(phrases: list[Phrase], sentence: list[Word], spans: list[Span]) -> Iterator[int]:
    needs_more = words.SIDES | words.AMOUNTS | words.MEDIA | words.INCOMPLETE
    for phrase in phrases:
        stop, is_open = phrase.span.stop, False
        for word in sentence[:stop]:
            closes = word.part in ("verb", "auxiliary", "and") or word.text == "to"
            is_open = word.text in words.SUBORDINATORS or (is_open and not closes)
        goes_on = any(w.part == "possessive" or w.text in ("of", "-") for w in sentence[stop:][:1])
        # "With its eyes closed" cannot do without its last word.
        last = " ".join(word.text for word in sentence[:stop][-3:])
        goes_on |= bool(re.match("with (?:its|his|her|their) ", last))
        if not (is_open or goes_on or phrase.base in needs_more):
            yield spans[stop - 1].end
