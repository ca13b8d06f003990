"""Fits `tables/term-weights.json`: how likely someone who describes a picture is to name a term.

python -m models.fit_terms DATA_FOLDER

The examples are the COCO photos that tags are not measured on, under one of their captions, and
the web images that are not held out, on their own pages. Their descriptions tell nothing of names
and ideas, so those are left out, and a clue that only they have keeps its prior.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cutline.engine import Engine
from cutline.fusion.collect import Collector
from cutline.fusion.evidence import Entity, ImageEvidence
from cutline.fusion.resolve import resolve
from cutline.fusion.score import CLUES, Case
from cutline.language.parse import Parse
from cutline.page.figures import Figures
from cutline.pipeline import read_page
from cutline.records import Request
from cutline.sources.opener import Opener
from cutline.sources.page import OpenPage
from models import photos
from models.logistic import logistic, write_weights
from models.samples import page_with

PRIORS = {
    "bias": -3,
    "in_caption_or_alt": 3.5,
    "in_link_or_file_name": 2.5,
    "in_text_nearby": 2,
    "in_image_text": 3,
    "topical": 0.3,
    "stressed": 0.3,
    "idea": -0.3,
    "seen": 2,
    "seen_and_authored": -1,
    "not_seen": -0.5,
    "ruled_out": -0.7,
    "prominent": 1,
    "subject": 0.5,
    "large": 0.5,
    "stuff": -0.5,
    "broad": -0.5,
    "human": 0.3,
}
_PULL = 10
# Hardly any example has a word in bold.
_TOO_RARE = ("stressed",)
# There are few web images, and they are what Cutline is for.
_TIMES_A_WEB_IMAGE = 4

Example = tuple[ImageEvidence, list[str]]
"""With descriptions of the picture that are not on its page."""


def evidence_of(
    engine: Engine, page: OpenPage, picture: int, content: bytes | None
) -> ImageEvidence:
    _, context = read_page(page, Figures(page.snapshot, picture), "facets", [picture])
    image = engine.analyse(content) if content else None
    topic = engine.topic_of(context)
    return Collector(engine.language, topic, context.images[0], Request()).collect(image)


def coco_examples(engine: Engine, data: Path) -> Iterator[Example]:
    for photo in (photo for photo in photos.coco(data) if not photo.is_general):
        (caption, *others), content = photo.captions, photo.path.read_bytes()
        for text, pixels in ((caption, content), (caption, None), ("", content)):
            yield evidence_of(engine, page_with(text, pixels), 0, pixels), others


def web_examples(engine: Engine, data: Path) -> Iterator[Example]:
    with Opener(render=False) as opener:
        for image in (image for image in photos.web_images(data) if not image.is_held_out):
            with opener.open(str(data / "pages" / "styled" / image.page)) as page:
                picture = [picture.index for picture in page.snapshot.pictures].index(image.index)
                evidence = evidence_of(engine, page, picture, image.path.read_bytes())
            facts = ". ".join(word for group in image.facts for word in group)
            yield from [(evidence, [image.reference, facts])] * _TIMES_A_WEB_IMAGE


def is_named(entity: Entity, text: str, parse: Parse) -> bool:
    """By its own word or a narrower one, but a broad class by its own alone."""
    is_broad = any(tag.is_broad for tag in entity.tags)
    senses = [noun.senses[0] for noun in parse.nouns if noun.senses and not is_broad]
    own = entity.sense
    is_kind = own and any(s.is_a(own.name) or (s.is_human and own.is_human) for s in senses)
    return bool(is_kind) or photos.has_any(text, [entity.label.split()[-1]])


def main(data: Path) -> None:
    engine, rows, truths = Engine(), [], []
    coco, web = list(coco_examples(engine, data)), list(web_examples(engine, data))
    for number, (evidence, texts) in enumerate(coco + web):
        parses = engine.language.parse(texts, fully=len(texts))
        for entity in resolve(evidence):
            is_given = entity.is_human and number < len(coco)  # Those photos all show people.
            if entity.facet in ("object", "scene") and not (entity.is_name or is_given):
                strengths = CLUES.measure(Case(entity, evidence.pixels)) | {"bias": 1}
                rows.append([strengths.get(name, 0) for name in PRIORS])
                truths.append(
                    np.mean([is_named(entity, *text) for text in zip(texts, parses, strict=True)])
                )
    weights = logistic(np.array(rows, np.float32), truths, list(PRIORS.values()), _PULL)
    fitted = dict(zip(PRIORS, weights, strict=True))
    write_weights("term-weights", fitted | {name: PRIORS[name] for name in _TOO_RARE})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
