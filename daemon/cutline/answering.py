"""Answering a question: from the evidence where that can, else from a model, or not at all."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from cutline import server_prose
from cutline.engine import Engine
from cutline.fusion.verification import Verifier
from cutline.fusion.written import Written
from cutline.language import questions, words
from cutline.language.inflection import plural, spelled, with_article
from cutline.language.parse import Noun
from cutline.model_server.client import ServerError
from cutline.records import PEOPLE, PERSON, Answer, Request, words_of
from cutline.render.details import position_of
from cutline.render.locale import listed, say
from cutline.render.quotes import quoted
from cutline.vision import captioning, colours, readers
from cutline.vision.analysis import ImageAnalysis

# Chances that a thing is there. Any one noun of several can sink a question, so those need less.
_THERE, _SURELY_THERE, _NOT_RULED_OUT = 0.42, 0.7, 0.15
_LONGEST_QUOTE = 400
_MOST_NOUNS = 4
_STEM = 5


def answers(engine: Engine, image: ImageAnalysis, question: str, on_page: str) -> Iterator[Answer]:
    """The answer as it grows. `on_page` is what the page says of the image."""
    if image.decoded.is_blank:
        yield Answer(say("blank_answer"))
        return
    verifier = Verifier(engine.language, image, readers.read(image, Request("full")), on_page)
    answerer = _Answerer(verifier, question)
    if answer := answerer.from_evidence():
        yield answer
        return
    server, notice = server_prose.chosen_server(engine)
    if server:
        try:
            for text, is_whole in server_prose.answer(server, verifier, question):
                if questions.is_reassurance(text):
                    text = say("risk") * is_whole
                yield Answer(text or "…", "describer", server.choice.used, final=is_whole)
            return
        except ServerError as error:
            notice = server_prose.failure_notice(error, server)
    yield replace(answerer.from_model(), notice=notice)


class _Answerer:
    def __init__(self, verifier: Verifier, question: str) -> None:
        self._verifier, self._language, self._question = verifier, verifier.language, question
        self._kind, self._nouns = questions.kind_of(question), self._things_in(question)

    def from_evidence(self) -> Answer | None:
        if self._kind == "risk":
            return self._about_risk()
        if answer := self._from_text() or self._of_premises():
            return answer
        if self._kind == "who":
            return self._from_page()
        return self._from_boxes(self._nouns[0]) if len(self._nouns) == 1 else self._palette()

    def from_model(self) -> Answer:
        verifier = self._verifier
        guess = captioning.answer(verifier.image, self._question, verifier.lines)
        allowed = Written(self._question, verifier.on_page, *verifier.lines)
        if self._kind == "count":
            return self._checked_count(guess)
        if allowed.lacks_a_name(self._language, guess):
            return Answer(say("no_names"))
        if denied := [noun for noun in self._nouns if questions.denies(guess, noun.label)]:
            return _not_there(denied[0])
        added = (noun for noun in self._things_in(guess) if not allowed.has_noun(noun))
        about = self._nouns[0] if self._kind == "colour" and len(self._nouns) == 1 else None
        is_credible = (
            guess.endswith((".", "!"))
            and not questions.is_reassurance(guess)
            and all(allowed.has(literal.text) for literal in self._language.draft(guess).literals)
            and all(verifier.chance(noun) >= _NOT_RULED_OUT for noun in added)
            and all(verifier.has_colour(word, about) for word in words_of(guess) & colours.WORDS)
        )
        return Answer(guess, "model") if is_credible else Answer(say("cannot_tell"))

    def _things_in(self, text: str) -> list[Noun]:
        """Those that it takes to be in the picture."""
        return [
            noun
            for noun in self._language.things_asked_about(text)
            if not self._verifier.is_part_of_graphic(noun)
        ][:_MOST_NOUNS]

    def _about_risk(self) -> Answer:
        """No look can rule a danger out. A label may tell of it, though, in its own words."""
        if not (lines := self._verifier.lines):
            return Answer(say("risk"))
        asked = _stems(self._question)
        telling = [x for x in lines if questions.kind_of(x) == "risk" or asked & _stems(x)]
        return Answer(f"{say('risk')} {say('risk_text', quote=_quote(telling or lines))}", "text")

    def _from_text(self) -> Answer | None:
        kind, lines, heading = self._kind, self._verifier.lines, self._verifier.reading.heading
        if kind == "title" and heading:
            lines = [heading]
        elif kind in questions.IN_TEXT and self._verifier.image.type != "chart":  # All labels fit.
            lines = list(filter(questions.IN_TEXT[kind].search, lines))
        elif kind not in ("title", "text"):
            return None
        if not lines:
            return Answer(say("not_in_text" if self._verifier.lines else "no_text"))
        return Answer(say("reads", quote=_quote(lines)), "text")

    def _of_premises(self) -> Answer | None:
        """Declines a question about what is not there."""
        if " or " in self._question:  # It takes neither to be there.
            return None
        for number, noun in enumerate(self._nouns):
            if self._verifier.chance(noun) < (_NOT_RULED_OUT if number else _THERE):
                return _not_there(noun)
        return None

    def _from_page(self) -> Answer:
        if self._language.people_in(on_page := self._verifier.on_page):
            return Answer(say("page_says", quote=_quote([on_page])), "page")
        return Answer(say("no_names"))

    def _palette(self) -> Answer | None:
        looks = (word.removeprefix("mostly ") for word, _ in self._verifier.reading.qualities)
        names = [look for look in looks if look in (*colours.NAMES, "black and white")]
        if self._kind != "palette" or not names:
            return None
        form = "colours" if len(names) > 1 else "colour"
        return Answer(say(form, things=listed(names)), "colours")

    def _from_boxes(self, noun: Noun) -> Answer | None:
        # The detector tells no chef from a waiter, and no red car from a blue one.
        if noun.attributes or not questions.is_bare(self._question, noun.label):
            return None
        if self._kind == "presence":
            form = "is_there" if self._verifier.chance(noun) >= _SURELY_THERE else "may_be_there"
            return Answer(say(form, thing=with_article(noun.label)), "pixels")
        if noun.is_human and noun.lemma not in (PERSON, PEOPLE):
            return None
        boxes = self._verifier.boxes(noun)
        if self._kind == "count" and boxes.count:
            return Answer(_counted(noun, boxes.count), "boxes")
        if self._kind == "where" and len(boxes.credible) == 1:
            place = position_of(boxes.credible[0].box)
            return Answer(say("is_at", thing=noun.lemma, place=place), "boxes")
        return None

    def _checked_count(self, guess: str) -> Answer:
        """The model's number holds where the detector finds about as many."""
        found = re.findall(r"[a-z]+|\b\d\d?\b", guess.lower())
        numbers = (int(word) if word.isdecimal() else words.NUMBERS.get(word) for word in found)
        if self._nouns and (count := next(filter(None, numbers), 0)):
            boxes = len(self._verifier.boxes(noun := self._nouns[0]).candidates)
            if boxes and (abs(boxes - count) <= 1 or (noun.is_human and count <= min(boxes, 3))):
                return Answer(_counted(noun, count), "model")
        return Answer(say("cannot_count"))


def _not_there(noun: Noun) -> Answer:
    return Answer(say("not_there", thing=with_article(noun.label)), "pixels")


def _counted(noun: Noun, count: int) -> str:
    one = PERSON if noun.lemma == PEOPLE else noun.lemma
    return say("counted", things=f"{spelled(count)} {plural(one) if count > 1 else one}")


def _quote(lines: list[str]) -> str:
    return quoted(" / ".join(lines), _LONGEST_QUOTE)


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words_of(text) - words.FUNCTION_WORDS if len(word) > 3}
