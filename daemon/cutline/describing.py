"""Describing one content image: from its context and its bytes to ever fuller descriptions."""

import dataclasses
import hashlib
from collections.abc import Iterator

import msgspec
from msgspec.structs import replace

from cutline.engine import Engine
from cutline.errors import UnreadableImageError
from cutline.fusion.collect import Collector
from cutline.fusion.select import fuse
from cutline.fusion.sentence import SentenceChecker, invents_name
from cutline.language.parse import Topic
from cutline.records import Description, ImageContext, PageContext, Request
from cutline.render.locale import say
from cutline.render.summary import worded
from cutline.vision import captioning
from cutline.vision.analysis import ImageAnalysis

Steps = Iterator[tuple[Description, bool]]
"""Each description, and whether it is the last."""

_OF_THE_PLACE = ("index", "url", "kind", "box", "mentions")


def describe_image(
    engine: Engine,
    page: PageContext,
    context: ImageContext,
    content: bytes | None,
    request: Request,
) -> Steps:
    first, topic = context.description, engine.topic_of(page)
    about = topic and (topic.words, topic.vector is not None and topic.vector.tobytes())
    words = first.alt, first.caption, context.texts, context.stressed, context.rival_caption
    given = msgspec.msgpack.encode(
        [first.sha256, first.url[:5], words, about, request], order="sorted"
    )
    if known := engine.finished.get(key := hashlib.sha256(given).digest()):
        place = {name: getattr(first, name) for name in _OF_THE_PLACE}
        yield replace(msgspec.msgpack.decode(known, type=Description), **place), True
        return
    for description, is_final in _steps(engine, topic, context, content, request):
        description = worded(description)
        if (
            is_final
            and len(packed := msgspec.msgpack.encode(description)) < engine.finished.maxsize
        ):
            engine.finished[key] = packed
        yield description, is_final


def answer(engine: Engine, image: ImageAnalysis, question: str, written: str) -> str:
    """A name in the answer must be in the image, or in `written`, which the page says of it."""
    if image.decoded.is_blank:
        return say("blank_answer")
    guess = captioning.answer(image, question)
    if invents_name(engine.language, guess, question, written):
        written = " ".join([written, *(line.text for line in image.lines)])
    return say("no_names") if invents_name(engine.language, guess, question, written) else guess


def _steps(
    engine: Engine,
    topic: Topic | None,
    context: ImageContext,
    content: bytes | None,
    request: Request,
) -> Steps:
    image, problem = _image_or_problem(engine, content, context.description.url)
    first = replace(context.description, problem=problem)
    collector = Collector(engine.language, topic, context, image, request)
    evidence = collector.collect()
    description, entities = fuse(first, evidence, engine.term_weights)
    caption = description.caption.text if description.caption else None
    written = " ".join(filter(None, [description.text, description.alt, caption]))
    if image and collector.sentence_grounder:
        yield description, False
        supports = collector.sentence_grounder.supports
        checker = SentenceChecker(engine.language, entities, written, supports)
        for sentence, is_whole in checker.follow(captioning.drafts(image, image.type)):
            if sentence and is_whole:
                (parse,) = engine.language.parse([sentence])
                evidence = dataclasses.replace(evidence, sentence=parse)
                description, _ = fuse(first, evidence, engine.term_weights)
                description = replace(description, sentence=f"{sentence}.")
            elif sentence:
                yield replace(description, sentence=f"{sentence}…"), False
    if image and request.ask:
        description = replace(description, answer=answer(engine, image, request.ask, written))
    yield description, True


def _image_or_problem(
    engine: Engine, content: bytes | None, url: str
) -> tuple[ImageAnalysis | None, str | None]:
    try:
        image = None if content is None else engine.analyse(content)
        # A blank inline image stands in until the page's script loads the real one.
        if image and not (image.decoded.is_blank and url.startswith("data:")):
            return image, None
    except UnreadableImageError as error:
        return None, str(error)
    return None, say("not_loaded")
