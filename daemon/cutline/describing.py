"""Describing one content image: from its context and its bytes to ever fuller descriptions."""

import dataclasses
import hashlib
from collections.abc import Generator, Iterator
from contextlib import suppress

from msgspec import msgpack
from msgspec.structs import replace

from cutline import server_prose
from cutline.answering import answers
from cutline.engine import Engine
from cutline.errors import UnreadableImageError
from cutline.fusion.collect import Collector
from cutline.fusion.evidence import Entity
from cutline.fusion.fuse import fuse
from cutline.fusion.sentence import SentenceChecker
from cutline.fusion.verification import Verifier
from cutline.language.inflection import with_article
from cutline.model_server.client import ServerError
from cutline.records import Answer, Description, ImageContext, PageContext, Request
from cutline.render.locale import say
from cutline.render.summary import worded
from cutline.vision import captioning
from cutline.vision.analysis import ImageAnalysis

Steps = Iterator[tuple[Description, bool]]
"""Each description, and whether it is the last."""

_OF_THE_PLACE = ("index", "url", "kind", "box", "mentions", "credit")
_PROSE = ("sentence", "details", "describer", "notice")


class Describer:
    def __init__(self, engine: Engine, page: PageContext, request: Request) -> None:
        self._engine, self._topic, self._request = engine, engine.topic_of(page), request
        is_full = request.depth == "full"
        self._server, self._notice = server_prose.chosen_server(engine) if is_full else (None, None)

    def describe(self, context: ImageContext, content: bytes | None) -> Steps:
        first, topic, finished = context.description, self._topic, self._engine.finished
        about = topic and (topic.words, topic.vector is not None and topic.vector.tobytes())
        words = (
            first.alt,
            first.caption,
            first.teaser,
            context.texts,
            context.stressed,
            context.rival_caption,
        )
        server = self._server and self._server.choice
        given = [first.sha256, first.url[:5], words, about, self._request, server, self._notice]
        if (key := hashlib.sha256(msgpack.encode(given, order="sorted")).digest()) in finished:
            place = {name: getattr(first, name) for name in _OF_THE_PLACE}
            yield replace(msgpack.decode(finished[key], type=Description), **place), True
            return
        for description, is_final in self._steps(context, content):
            description = worded(description)
            if is_final and not description.notice:  # The server may be back the next time.
                with suppress(ValueError):  # It is larger than the whole cache.
                    finished[key] = msgpack.encode(description)
            yield description, is_final

    def _steps(self, context: ImageContext, content: bytes | None) -> Steps:
        engine, question = self._engine, self._request.ask
        image, problem = self._image_or_problem(content, context.description.url)
        embedded = image.decoded.embedded if image else None
        first = replace(context.description, problem=problem, embedded=embedded)
        collector = Collector(engine.language, self._topic, context, self._request)
        evidence = collector.collect(image)
        description, entities = fuse(first, evidence, engine.term_weights)
        caption = description.caption.text if description.caption else None
        on_page = " ".join(dict.fromkeys(filter(None, [caption, description.alt, embedded])))
        if image and (reading := collector.reading) and "sentence" in reading.readers:
            yield description, False
            verifier = Verifier(engine.language, image, reading, on_page)
            prose = yield from self._from_server(description, verifier)
            if not prose.sentence:
                prose.sentence = yield from _own_sentence(description, verifier, entities)
            if prose.sentence and reading.objects:
                (parse,) = engine.language.parse([prose.sentence])
                evidence = dataclasses.replace(evidence, sentence=parse)
                description, _ = fuse(first, evidence, engine.term_weights)
            description = replace(description, **{name: getattr(prose, name) for name in _PROSE})
        for answer in answers(engine, image, question, on_page) if image and question else ():
            if answer.final:
                description = _with_answer(description, answer)
            else:
                yield description, False
        yield description, True

    def _from_server(
        self, description: Description, verifier: Verifier
    ) -> Generator[tuple[Description, bool], None, Description]:
        """Ends with a description that has no sentence, unless the user's own model wrote one."""
        if self._server is None:
            return replace(description, notice=self._notice)
        told = replace(description, describer=self._server.choice.used)
        try:
            for sentence, details, is_whole in server_prose.description(self._server, verifier):
                told = replace(told, sentence=sentence or None, details=details)
                if not is_whole:
                    yield told, False
        except ServerError as error:
            return replace(description, notice=server_prose.failure_notice(error, self._server))
        return told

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


def _own_sentence(
    description: Description, verifier: Verifier, entities: list[Entity]
) -> Generator[tuple[Description, bool], None, str | None]:
    """Each step takes a second or so, and after each the work can be cancelled or stand aside."""
    verifier.image.encode()
    yield description, False
    checker = SentenceChecker(verifier, entities)
    subject = checker.subject and with_article(checker.subject)
    lines = verifier.lines if verifier.is_graphic else []
    drafts = captioning.drafts(verifier.image, subject, lines)
    yield description, False
    sentence = checker.best(drafts)
    return sentence and f"{sentence}."


def _with_answer(description: Description, answer: Answer) -> Description:
    return replace(
        description,
        answer=answer.answer,
        answered_by=answer.answered_by,
        notice=description.notice or answer.notice,
    )
