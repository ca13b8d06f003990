"""Step 1: running the language and vision stages on one image, and noting all that they find."""

from dataclasses import replace

from cutline.fusion.evidence import ImageEvidence, NounMention, Pixels, SeenTag
from cutline.fusion.grounding import Grounder
from cutline.fusion.resolve import is_confirmed
from cutline.language.english import English
from cutline.language.parse import Link, Parse, Topic
from cutline.records import PERSON, Caption, Evidence, ImageContext, Request
from cutline.vision import readers
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.classification import setting_of
from cutline.vision.readers import Reading
from cutline.vision.readers.objects import ObjectReader

Texts = list[tuple[Evidence, str]]
Parses = list[tuple[Evidence, Parse]]

# How much better a picture must fit the runner-up than the caption, as a cosine, to overturn it.
_CLEARLY_BETTER = 0.04
_EACH_BLOCK_AWAY = 0.8
_STATING: tuple[Evidence, ...] = ("caption", "alt", "embedded", "mention")
_LINES_READ, _FEW_LINES = 12, 3


class Collector:
    def __init__(
        self, language: English, topic: Topic | None, context: ImageContext, request: Request
    ) -> None:
        """Without a topic, the page is in a language that is not understood."""
        self._language, self._topic, self._context = language, topic, context
        self._request = request
        self.reading: Reading | None = None
        """Is there after `collect`, if there is an image."""

    def collect(self, image: ImageAnalysis | None) -> ImageEvidence:
        caption, texts = self._choose_caption(image)
        if image and (embedded := image.decoded.embedded):
            place = sum(source in ("caption", "alt") for source, _ in texts)
            texts = [*texts[:place], ("embedded", embedded), *texts[place:]]
        parses = self._parses(texts)
        mentions, links = self._mentions(parses)
        names = tuple(self._language.names_from_left(caption.text) if caption else ())
        is_understood = any(source == "caption" for source, _ in parses)
        evidence = ImageEvidence(caption, is_understood, tuple(mentions), tuple(links), names)
        if image is None:
            return evidence
        page_words = [noun.entry or noun.label for _, parse in parses[:3] for noun in parse.nouns]
        self.reading = reading = readers.read(image, self._request, page_words)
        pixels = Pixels(
            image.type,
            subtype=image.subtype,
            setting=setting_of(image.embedding) if "setting" in reading.readers else None,
            contacts=tuple(reading.contacts),
            qualities=tuple(reading.qualities),
            text="\n".join(line.text for line in reading.lines) or None,
            heading=reading.heading,
        )
        if reading.objects:
            grounder = Grounder(image, reading.objects, self._language)
            mentions, pixels = self._with_objects(mentions, pixels, grounder, reading.objects)
        # Embedding the caption is costly, and settles nothing once its subject has been seen.
        is_open = mentions[:1] and not is_confirmed(mentions[0], pixels.tags)
        if caption and is_open and mentions[0].source == "caption" and "caption" in reading.readers:
            pixels = replace(pixels, caption_similarity=image.similarity(caption.text))
        if reading.lines and not self._request.labels:
            mentions += self._written_in_image(reading, mentions)
        return replace(evidence, mentions=tuple(mentions), pixels=pixels)

    def _choose_caption(self, image: ImageAnalysis | None) -> tuple[Caption | None, Texts]:
        caption, rival = self._context.description.caption, self._context.rival_caption
        if caption and rival and image and self._topic:
            lead = image.similarity(rival.text) - image.similarity(caption.text)
            if lead > _CLEARLY_BETTER:
                return rival, [("caption", rival.text), *self._context.texts[1:]]
        return caption, self._context.texts

    def _parses(self, texts: Texts) -> Parses:
        language = self._language
        texts = [(s, language.split_compounds(t) if s == "filename" else t) for s, t in texts]
        texts = [(source, text) for source, text in texts if language.understands(text)]
        if not (self._topic and texts):
            return []
        fully = max(sum(source in _STATING for source, _ in texts), 1)
        parses = language.parse([text for _, text in texts], self._topic, fully)
        return [(source, parse) for (source, _), parse in zip(texts, parses, strict=True)]

    def _mentions(self, parses: Parses) -> tuple[list[NounMention], list[Link]]:
        mentions, links, blocks = list[NounMention](), list[Link](), 0
        for source, parse in parses:
            start, nearness = len(mentions), _EACH_BLOCK_AWAY**blocks if source == "context" else 1
            blocks += source == "context"
            for link in parse.links if source in _STATING else ():
                subject, other = start + link.subject, start + link.object
                links.append(replace(link, subject=subject, object=other))
            for noun in parse.nouns:
                is_topical = self._language.is_topical(noun, self._topic or Topic())
                is_stressed = noun.label.lower().split()[-1] in self._context.stressed
                salience = noun.shown * nearness
                mentions.append(NounMention(noun, source, salience, is_topical, is_stressed))
        return mentions, links

    def _with_objects(
        self, mentions: list[NounMention], pixels: Pixels, grounder: Grounder, objects: ObjectReader
    ) -> tuple[list[NounMention], Pixels]:
        tags = list(map(grounder.seen, objects.tags))
        if not self._request.labels:
            mentions = list(map(grounder.grounded, mentions))
            trusted = [m.sense.name for m in mentions if m.sense and _is_trusted(m, tags)]
            tags += [grounder.seen(tag, is_doubtful=True) for tag in objects.supported_by(trusted)]
        return mentions, replace(
            pixels,
            has_objects=True,
            shows_people=objects.shows_people,
            tags=tuple(tags),
            regions=tuple(objects.regions),
            areas=tuple(objects.areas),
            people=objects.boxes(PERSON) if objects.has_boxes and objects.shows_people else None,
        )

    def _written_in_image(self, reading: Reading, on_page: list[NounMention]) -> list[NounMention]:
        """What a title or a banner names. Buttons, axes and signs need the page to name it too."""
        worded = [line for line in reading.lines if sum(map(str.isalpha, line.text)) > 2]
        largest = sorted(worded, key=lambda line: -line.size)[:_LINES_READ]
        is_banner = len(worded) <= _FEW_LINES and not reading.objects
        texts = [line.text for line in largest]
        known, found = {mention.noun.lemma for mention in on_page}, []
        for line, parse in zip(largest, self._language.parse(texts, fully=_FEW_LINES), strict=True):
            leads = (is_banner or line.text == reading.heading) and self._language.understands(
                line.text
            )
            salience = line.confidence * (line.size / largest[0].size) ** 0.5
            nouns = (noun for noun in parse.nouns if leads or noun.lemma in known)
            found += [NounMention(noun, "ocr", salience) for noun in nouns]
        return found


def _is_trusted(mention: NounMention, tags: list[SeenTag]) -> bool:
    return mention.is_authored and (mention.noun.facet == "scene" or is_confirmed(mention, tags))
