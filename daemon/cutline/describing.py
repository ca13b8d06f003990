"""Describing one content image: from its context and its bytes to ever fuller descriptions."""

import dataclasses
import hashlib
from collections.abc import Iterator
from contextlib import suppress

from msgspec import msgpack
from msgspec.structs import replace

from cutline.engine import Engine
from cutline.errors import UnreadableImageError
from cutline.fusion.collect import Collector
from cutline.fusion.fuse import fuse
from cutline.fusion.sentence import SentenceChecker, invents_name
from cutline.records import Description, ImageContext, PageContext, Request
from cutline.render.locale import say
from cutline.render.summary import worded
from cutline.vision import captioning
from cutline.vision.analysis import ImageAnalysis

Steps = Iterator[tuple[Description, bool]]
"""Each description, and whether it is the last."""

_OF_THE_PLACE = ("index", "url", "kind", "box", "mentions")


class Describer:
    def __init__(self, engine: Engine, page: PageContext, request: Request) -> None:
        self._engine, self._topic, self._request = engine, engine.topic_of(page), request

    def describe(self, context: ImageContext, content: bytes | None) -> Steps:
        first, topic, finished = context.description, self._topic, self._engine.finished
        about = topic and (topic.words, topic.vector is not None and topic.vector.tobytes())
        words = first.alt, first.caption, context.texts, context.stressed, context.rival_caption
        given = [first.sha256, first.url[:5], words, about, self._request]
        if (key := hashlib.sha256(msgpack.encode(given, order="sorted")).digest()) in finished:
            place = {name: getattr(first, name) for name in _OF_THE_PLACE}
            yield replace(msgpack.decode(finished[key], type=Description), **place), True
            return
        for description, is_final in self._steps(context, content):
            description = worded(description)
            if is_final:
                with suppress(ValueError):  # It is larger than the whole cache.
                    finished[key] = msgpack.encode(description)
            yield description, is_final

    def _steps(self, context: ImageContext, content: bytes | None) -> Steps:
        engine, language, question = self._engine, self._engine.language, self._request.ask
        image, problem = self._image_or_problem(content, context.description.url)
        first = replace(context.description, problem=problem)
        collector = Collector(language, self._topic, context, self._request)
        evidence = collector.collect(image)
        description, entities = fuse(first, evidence, engine.term_weights)
        caption = description.caption.text if description.caption else None
        written = " ".join(filter(None, [description.text, description.alt, caption]))
        if image and (grounder := collector.sentence_grounder):
            yield description, False
            checker = SentenceChecker(language, entities, written, grounder.supports)
            for sentence, is_whole in checker.follow(captioning.drafts(image, image.type)):
                if sentence and is_whole:
                    evidence = dataclasses.replace(evidence, sentence=language.parse([sentence])[0])
                    description, _ = fuse(first, evidence, engine.term_weights)
                    description = replace(description, sentence=f"{sentence}.")
                elif sentence:
                    yield replace(description, sentence=f"{sentence}…"), False
        if image and question:
            description = replace(description, answer=answer(engine, image, question, written))
        yield description, True

    def _image_or_problem(
        self, data: bytes | None, url: str
    ) -> tuple[ImageAnalysis | None, str | None]:
        try:
            image = None if data is None else self._engine.analyse(data)
            # A blank inline image stands in until the page's script loads the real one.
            if image and not (image.decoded.is_blank and url.startswith("data:")):
                return image, None
        except UnreadableImageError as error:
            return None, str(error)
        return None, say("not_loaded")


def answer(engine: Engine, image: ImageAnalysis, question: str, written: str) -> str:
    """A name in the answer must be in the image, or in `written`, which the page says of it."""
    if image.decoded.is_blank:
        return say("blank_answer")
    guess = captioning.answer(image, question)
    if invents_name(engine.language, guess, question, written):  # Only then is OCR worth its time.
        written = " ".join([written, *(line.text for line in image.lines)])
    return say("no_names") if invents_name(engine.language, guess, question, written) else guess
