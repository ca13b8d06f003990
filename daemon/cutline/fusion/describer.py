"""The fusion stage as a whole: one image's words and pixels into its facets."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import msgspec
from cachetools import LRUCache
from msgspec.structs import replace

from cutline.errors import UnreadableImageError
from cutline.fusion import correspondence
from cutline.fusion.boxes import add_boxes
from cutline.fusion.checking import SentenceChecker, checked_answer, written_about
from cutline.fusion.facets import all_relations, fill_facets, stated_relations, with_relations
from cutline.fusion.grounding import Grounder, pixel_claim
from cutline.fusion.inscription import add_inscribed_terms
from cutline.fusion.summary import MISMATCH, summarise
from cutline.fusion.wording import Claim, gather_claims
from cutline.language.phrases import Phrase
from cutline.language.reader import Reader, Reading, Topic
from cutline.records import Caption, Depth, Description, Evidence, PageWords, Request
from cutline.vision.exposure import Exposure
from cutline.vision.narration import OPENINGS
from cutline.vision.probing import Prober
from cutline.vision.reading_order import title_of
from cutline.vision.sight import Eyes, Sight

_NOT_LOADED = "image not loaded"
# How much better a picture must fit the runner-up than the winner, as a cosine, to overturn it.
_CLEARLY_BETTER = 0.04
# Enough for the descriptions of a few thousand images.
_REMEMBERED_BYTES = 8 << 20
_OF_THE_PLACE = ("index", "url", "kind", "box", "mentions")


@dataclass(frozen=True)
class PageContext:
    is_english: bool
    topic: Topic


class Describer:
    """Holds the models, each loaded when first needed. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._finished: LRUCache[bytes, bytes] = LRUCache(_REMEMBERED_BYTES, getsizeof=len)

    @cached_property
    def reader(self) -> Reader:
        return Reader()

    @cached_property
    def eyes(self) -> Eyes:
        return Eyes()

    @cached_property
    def prober(self) -> Prober:
        return Prober(self.eyes)

    @cached_property
    def grounder(self) -> Grounder:
        return Grounder(self.eyes.open_naming.labeller.vocabulary, self.prober, self.reader.lexicon)

    def warm_up(self, depth: Depth) -> None:
        """Load everything now, so that the first image does not wait for it."""
        self.reader.read(["A cat on a mat."], Topic())
        self.prober.embed("a cat")
        _ = self.grounder, self.eyes.text_reader
        if depth == "full":
            _ = self.eyes.detector, self.eyes.narrator

    def context(self, main_text: str, declared_language: str) -> PageContext:
        if not main_text.strip():
            return PageContext(declared_language[:2].lower() in ("en", ""), Topic())
        is_english = self.reader.is_english(main_text, declared_language)
        return PageContext(is_english, self.reader.topic_of(main_text) if is_english else Topic())

    def describe(
        self,
        first: Description,
        words: PageWords,
        content: bytes | None,
        context: PageContext,
        request: Request,
    ) -> Iterator[tuple[Description, bool]]:
        """What the page stage found, with ever more added, and whether that is all."""
        topic = context.topic
        given = (first.sha256, first.url[:5], first.role, first.alt, first.caption, words, request)
        vector = topic.vector is not None and topic.vector.tobytes()
        encoded = msgspec.msgpack.encode(
            [given, context.is_english, topic.words, vector], order="sorted"
        )
        key = hashlib.sha256(encoded).digest()
        if key in self._finished:
            known = msgspec.msgpack.decode(self._finished[key], type=Description)
            place = {name: getattr(first, name) for name in _OF_THE_PLACE}
            yield replace(known, **place), True
            return
        for description, is_final in self._describe(first, words, content, context, request):
            if is_final and len(packed := msgspec.msgpack.encode(description)) < _REMEMBERED_BYTES:
                self._finished[key] = packed
            yield description, is_final

    def forget(self) -> None:
        """Drop the descriptions that are held."""
        self._finished.clear()

    def _describe(
        self,
        first: Description,
        words: PageWords,
        content: bytes | None,
        context: PageContext,
        request: Request,
    ) -> Iterator[tuple[Description, bool]]:
        readings = self._read(words.texts, context)
        exposure, problem = _expose(content, first.url)
        sight = self._look(exposure, request, readings) if exposure else None
        description = self._fuse(first, words, readings, sight, context, request.labels)
        description.problem = problem
        if sight and sight.lines:
            description.text = "\n".join(line.text for line in sight.lines)
            if not request.labels:
                add_inscribed_terms(description.facets, sight.lines, self.reader)
        if sight and sight.proposals:
            add_boxes(
                description, sight, self.eyes.detector, self.grounder, may_rename=not request.labels
            )
        description.summary = summarise(description, title_of(sight.lines) if sight else None)
        if exposure and sight and request.depth == "full" and sight.type in OPENINGS:
            yield replace(description), False
            checker = SentenceChecker(description, sight, self.reader, self.grounder)
            for sentence in checker.follow(self.eyes.narrator.drafts(exposure, sight.type)):
                description.sentence = sentence or None
                if sentence.endswith("…"):
                    yield replace(description), False
            description.facets = with_relations(description.facets, checker.relations)
        if content and exposure and request.ask:
            description.answer = self.answer(content, request.ask, written_about(description))
        yield description, True

    def answer(self, content: bytes, question: str, written: str) -> str:
        """A name in the answer must come from `written`, which the page says of the image."""
        exposure = Exposure(content)
        if exposure.decoded.is_blank:
            return "The image is blank."
        texts = [written, *(line.text for line in exposure.impressions.lines or [])]
        guess = self.eyes.narrator.answer(exposure, question)
        return checked_answer(guess, question, " ".join(texts), self.reader)

    def _fuse(
        self,
        description: Description,
        words: PageWords,
        readings: list[tuple[Evidence, Reading]],
        sight: Sight | None,
        context: PageContext,
        labels: tuple[str, ...],
    ) -> Description:
        texts, rival = words.texts, words.rival_caption
        caption = description.caption
        if (
            sight
            and caption
            and rival
            and context.is_english
            and self._fits_better(sight, rival, caption)
        ):
            caption = replace(rival, clues=[*rival.clues, "fits the picture best"])
            readings = self._read([("caption", caption.text), *texts[1:]], context)

        by_phrase = (
            gather_claims(readings, context.topic.words, words.stressed, self.reader.lexicon)
            if readings
            else {}
        )
        claims = list(dict.fromkeys(by_phrase.values()))
        regions, tags = (sight.regions, sight.tags) if sight else ([], [])
        if sight and sight.verdict and claims and not labels:
            regions, tags = self.grounder.ground(claims, sight, sight.verdict)
        claims = _with_pixel_claims(claims, [pixel_claim(tag, regions) for tag in tags])
        facets = fill_facets(claims, sight)
        facets.relation = all_relations(
            stated_relations(readings, by_phrase, facets), sight, regions, facets
        )
        if caption and readings and readings[0][0] == "caption":
            caption = self._judged(caption, readings[0][1], by_phrase, sight)
        image_type = sight.type if sight else None
        return replace(
            description,
            type=image_type,
            caption=caption,
            facets=facets,
            regions=regions,
        )

    def _read(
        self, texts: list[tuple[Evidence, str]], context: PageContext
    ) -> list[tuple[Evidence, Reading]]:
        if not context.is_english:
            return []
        texts = [
            (source, self.reader.respaced(text) if source == "filename" else text)
            for source, text in texts
        ]
        english = [(source, text) for source, text in texts if self.reader.is_english(text)]
        if not english:
            return []
        about_the_image = sum(source in ("caption", "alt", "mention") for source, _ in english)
        readings = self.reader.read(
            [text for _, text in english], context.topic, max(about_the_image, 1)
        )
        return [(source, reading) for (source, _), reading in zip(english, readings, strict=True)]

    def _look(
        self, exposure: Exposure, request: Request, readings: list[tuple[Evidence, Reading]]
    ) -> Sight:
        nouns = [noun.phrase for _, reading in readings[:3] for noun in reading.nouns]
        page_words = [(phrase.base or phrase.label).replace("_", " ") for phrase in nouns]
        return self.eyes.look(exposure, request.labels, page_words, closely=request.depth == "full")

    def _fits_better(self, sight: Sight, rival: Caption, caption: Caption) -> bool:
        likeness = self.prober.likeness
        return likeness(sight, rival.text) > likeness(sight, caption.text) + _CLEARLY_BETTER

    def _judged(
        self, caption: Caption, reading: Reading, claims: dict[Phrase, Claim], sight: Sight | None
    ) -> Caption:
        # Embedding the caption is costly, and settles nothing once its subject has been seen.
        is_seen = any("pixels" in claims[noun.phrase].term.evidence for noun in reading.nouns[:1])
        likeness = None
        if sight and sight.type == "photo" and not is_seen:
            likeness = self.prober.likeness(sight, caption.text)
        if likeness is not None and correspondence.is_mismatch(reading, claims, likeness):
            return replace(caption, clues=[*caption.clues, MISMATCH])
        kind = correspondence.classify(reading, claims, sight.type if sight else None, likeness)
        return replace(caption, correspondence=kind)


def _expose(content: bytes | None, url: str) -> tuple[Exposure | None, str | None]:
    """The image, or the reason why there is none."""
    if content is None:
        return None, _NOT_LOADED
    try:
        exposure = Exposure(content)
    except UnreadableImageError as error:
        return None, str(error)
    # A stand-in until the page's script loads the real one.
    is_placeholder = url.startswith("data:") and exposure.decoded.is_blank
    return (None, _NOT_LOADED) if is_placeholder else (exposure, None)


def _with_pixel_claims(claims: list[Claim], seen: list[Claim]) -> list[Claim]:
    """Both lists, a word that is in both being one claim under the pixels' label."""
    by_label = {claim.term.label.lower(): claim for claim in seen}
    for claim in claims:
        if twin := by_label.get(claim.term.label.lower()):
            twin.term.attributes, twin.term.count = claim.term.attributes, claim.term.count
            for evidence in claim.term.evidence:
                twin.strengthen(claim.term.weight / len(claim.term.evidence), evidence)
            twin.term.evidence.sort(key=lambda evidence: evidence == "pixels")
            claim.term = twin.term
    return [claim for claim in claims if claim.term.label.lower() not in by_label] + seen
