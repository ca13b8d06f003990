"""Choosing among the vision-language model's sentences, and mending what the evidence denies."""

import re

from cutline.fusion.evidence import Entity
from cutline.fusion.resolve import NOT_RULED_OUT, is_in_focus
from cutline.fusion.verification import Verifier
from cutline.language import words
from cutline.language.drafts import Claim, Draft, Span
from cutline.language.inflection import capitalised, is_named_in, spelled, with_article
from cutline.language.parse import Noun
from cutline.records import words_of
from cutline.vision import colours
from cutline.vision.choices import chances

_MOST_REPAIRS = 6
# Cosines between a sentence and the image. Any text on a graphic makes a sentence seem to fit it.
_FITS_DEPICTION, _FITS_GRAPHIC = 0.095, 0.135
_FOR_THE_SUBJECT, _CLEAR_LEAD, _WORSE_FIT = 0.015, 0.004, 0.01
# Chances that a thing is there. The later a sentence names it, the likelier it is invented.
_IF_LEADING, _IF_LATER, _IF_IN_GRAPHIC = 0.25, 0.8, 0.8
_POSSIBLE_ACTION, _POSSIBLE_KIND = 0.03, 0.05
_COUNTED_BY_EYE = 3


class SentenceChecker:
    def __init__(self, verifier: Verifier, entities: list[Entity]) -> None:
        self._verifier, self._image = verifier, verifier.image
        self._on_page = words_of(verifier.on_page)
        self._known = [e for e in entities if e.facet in ("object", "scene") and not e.is_name]
        things = [e for e in self._known if e.facet == "object" and not (e.is_human or e.is_broad)]
        self._subjects = [*filter(_is_the_authors, things), *(e for e in things if e.is_main)]

    @property
    def subject(self) -> str | None:
        """What the other evidence says that the picture is of."""
        return next((_word_for(entity) for entity in self._subjects if entity.is_main), None)

    def best(self, drafts: list[str]) -> str | None:
        """The one that fits the image best once it is mended, if any does."""
        if (best := self._best(drafts)) or self.subject or self._verifier.is_graphic:
            return best
        # Where the labels have nothing either, the bare subject beats silence.
        parsed = map(self._verifier.language.draft, drafts)
        phrases = (draft.text[: draft.ends[0]] for draft in parsed if draft.ends)
        return self._best([phrase for phrase in phrases if phrase.startswith(("A ", "An "))])

    def _best(self, drafts: list[str]) -> str | None:
        mended = filter(None, dict.fromkeys(map(self.mended, drafts)))
        fits = {text: self._image.similarity(text) for text in mended}
        least = _FITS_GRAPHIC if self._verifier.is_graphic else _FITS_DEPICTION
        ranks = {
            text: fit + _FOR_THE_SUBJECT * any(is_named_in(e.label, text) for e in self._subjects)
            for text, fit in fits.items()
            if fit >= least
        }
        best = max(ranks, key=ranks.__getitem__, default=None)
        return best and self._with_subtype(self._trimmed(best))

    def _trimmed(self, text: str) -> str:
        """Without an ending that makes it fit the image worse."""
        draft = self._verifier.language.draft(text)
        shorter = filter(None, (draft.ended_before(Span("", end)) for end in draft.ends))
        least = self._image.similarity(text) + _WORSE_FIT
        better = (x for x in shorter if self._image.similarity(x) > least and self.mended(x) == x)
        return max(better, key=len, default=text)

    def _with_subtype(self, text: str) -> str:
        """The model calls a histogram a chart."""
        subtype, opening = self._image.subtype, f"A {self._image.type} "
        is_news = subtype and " of " not in subtype and subtype.split()[0] not in text
        if self._verifier.is_graphic and subtype and is_news:
            return re.sub(f"^{opening}", f"{capitalised(with_article(subtype))} ", text)
        return text

    def mended(self, text: str) -> str:
        """Empty if it cannot be made true."""
        for _ in range(_MOST_REPAIRS):
            draft = self._verifier.language.draft(text)
            if (text := self._repaired(draft)) in (draft.text, ""):
                return text if self._says_something(draft) else ""
        return ""

    def _says_something(self, draft: Draft) -> bool:
        verifier = self._verifier
        if not verifier.is_graphic:
            return bool(draft.claims)
        kinds = chances(f"kind of {self._image.type}", self._image.embedding).items()
        if any(kind and kind in draft.text and x < _POSSIBLE_KIND for kind, x in kinds):
            return False
        if not all(verifier.is_part_of_graphic(claim.noun) for claim in draft.claims):
            return True
        # Of a graphic, and not of what its labels name: "A king is married to a queen".
        is_of_graphic = not words_of(" ".join(draft.text.split()[:6])).isdisjoint(words.GRAPHICS)
        own = words_of(draft.text) - words.GRAPHICS - words.FUNCTION_WORDS - {"black", "white"}
        is_read = any(len(word) > 3 and verifier.written.has(word) for word in own)
        return is_of_graphic and (is_read or not own.isdisjoint(colours.WORDS))

    def _repaired(self, draft: Draft) -> str:
        """With its first fault mended; the same text if it has none."""
        repairs = (
            repair(draft, claim)
            for claim in draft.claims
            for repair in (self._of_noun, self._of_person, self._of_modifiers)
        )
        if (text := self._of_words(draft)) != draft.text:
            return text
        return next((text for text in repairs if text != draft.text), self._of_action(draft))

    def _of_words(self, draft: Draft) -> str:
        for literal in draft.literals:
            # With a semicolon, it has only copied the prompt's list of lines.
            if not self._verifier.written.has(literal.text) or ";" in literal.text:
                is_modifier = any(claim.is_modified_by(literal) for claim in draft.claims)
                return draft.replaced(literal, "") if is_modifier else draft.ended_before(literal)
        of_type = words.GUESSED_IN.get(self._image.type, frozenset())
        if guessed := draft.find(words.GUESSED | of_type):
            return draft.ended_before(guessed[0])
        for colour in draft.find(colours.WORDS):
            is_of_background = draft.text.startswith(" background", colour.end)
            if is_of_background and not self._verifier.has_background(colour.text.lower()):
                return draft.ended_before(colour)
        for number in draft.find(words.NUMBERS):
            is_checked = any(number in claim.modifiers for claim in draft.claims)
            if words.NUMBERS[number.text.lower()] > _COUNTED_BY_EYE and not is_checked:
                return draft.replaced(number, "several")
        return draft.text

    def _of_noun(self, draft: Draft, claim: Claim) -> str:
        noun, earlier = claim.noun, draft.claims[: draft.claims.index(claim)]
        if noun.name_kind is not None or noun.entry in words.SIDES:
            return draft.text
        is_new = draft.text[: claim.name.start].endswith((" a ", " an "))
        if is_new and any(noun.label == other.noun.label for other in earlier):
            return draft.ended_before(claim.name)  # The model has begun to repeat itself.
        if better := next((e for e in self._subjects if self._is_better(e, draft, noun)), None):
            return draft.renamed(claim, _word_for(better))
        is_there = self._is_there(noun, _IF_LATER if earlier else _IF_LEADING)
        return draft.text if is_there else draft.ended_before(claim.name)

    def _is_better(self, subject: Entity, draft: Draft, noun: Noun) -> bool:
        """Whether the noun is a broader word for the subject, or a look-alike in its place."""
        if not (subject.sense and noun.senses and noun.is_singular) or noun.is_human:
            return False
        own, sense = subject.sense, noun.senses[0]
        others = [e for e in self._known if e is not subject and e.is_seen and e.is_called(noun)]
        # Beside the subject, a thing that has been seen is another one.
        if is_named_in(subject.label, draft.text) or (others and subject.is_seen):
            return False
        if own.is_a(sense.name):
            return subject.is_seen and own != sense and own.is_close_to(sense)
        are_animals = subject.is_seen and own.is_a("animal.n.01") and sense.is_a("animal.n.01")
        if own.is_sibling_of(sense) or (are_animals and not sense.is_a(own.name)):
            return bool(subject.authored) or not self._is_there(noun, _IF_LATER)
        return False

    def _is_there(self, noun: Noun, least: float) -> bool:
        verifier, is_thing = self._verifier, noun.facet in ("object", "scene") and bool(noun.senses)
        if verifier.is_graphic:
            is_part = verifier.is_part_of_graphic(noun)
            return is_part or (is_thing and verifier.chance(noun) >= _IF_IN_GRAPHIC)
        is_known = any(entity.is_called(noun) for entity in self._known)
        return not is_thing or is_known or verifier.chance(noun) >= least

    def _of_person(self, draft: Draft, claim: Claim) -> str:
        """A word for sex or age stays if the page has it, or if it fits clearly the best."""
        noun = claim.noun
        if noun.entry not in words.RIVALS or noun.label.lower() in self._on_page:
            return draft.text
        rivals = (draft.renamed(claim, word) for word in words.RIVALS[noun.entry])
        most = self._image.similarity(draft.text) - _CLEAR_LEAD
        is_clear = all(self._image.similarity(rival) < most for rival in rivals)
        return draft.text if is_clear else draft.with_person(claim)

    def _of_modifiers(self, draft: Draft, claim: Claim) -> str:
        noun = claim.noun
        for modifier in claim.modifiers:
            word = modifier.text.lower()
            if words.NUMBERS.get(word, 0) > 1:
                if (count := self._count(noun, words.NUMBERS[word])) != word:
                    return draft.replaced(modifier, count)
            elif noun.is_human and word in colours.WORDS | words.PERSONAL:
                if word not in self._on_page:
                    return draft.replaced(modifier, "")
            elif word in colours.WORDS and not self._verifier.has_colour(word, noun):
                is_part = noun.senses and noun.senses[0].is_a("body_part.n.01")  # "With eyes".
                return draft.ended_before(modifier) if is_part else draft.replaced(modifier, "")
        return draft.text

    def _count(self, noun: Noun, stated: int) -> str:
        boxes = self._verifier.boxes(noun)
        # Of several people, only some may be nurses.
        if boxes.count and boxes.count > 1 and not (noun.is_human and boxes.count > stated):
            return spelled(boxes.count)
        most = 2 if self._verifier.is_graphic else _COUNTED_BY_EYE
        return spelled(stated) if stated <= most or stated == len(boxes.candidates) else "several"

    def _of_action(self, draft: Draft) -> str:
        """An action that the other model knows, and rules out."""
        if any(entity.is_human for entity in self._known):
            known = chances("action of people", self._image.embedding)
            for action, chance in known.items():
                start = f"{draft.text} ".find(f" {action} ")
                if action and start > 0 and chance < _POSSIBLE_ACTION * known[""]:
                    return draft.ended_before(Span(action, start))
        return draft.text


def _word_for(entity: Entity) -> str:
    """The page's "owls" does not make several, but a tag's "scissors" stays as it is."""
    is_tag = any(tag.label.name == entity.label for tag in entity.tags)
    return entity.label if is_tag or not entity.mentions else entity.mentions[0].noun.lemma


def _is_the_authors(entity: Entity) -> bool:
    """Whether the page says that the picture is of it, and the pixels allow that."""
    return any(map(is_in_focus, entity.mentions)) and (entity.presence or 0) >= NOT_RULED_OUT
