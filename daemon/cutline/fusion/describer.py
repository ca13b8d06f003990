"""The fusion stage as a whole: one image's words and pixels into its facets."""

from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from cutline.fusion import correspondence
from cutline.fusion.facets import all_relations, fill_facets, stated_relations
from cutline.fusion.grounding import Grounder, pixel_claim
from cutline.fusion.summary import MISMATCH
from cutline.fusion.wording import Claim, gather_claims
from cutline.language.phrases import Phrase
from cutline.language.reader import Reader, Reading, Topic
from cutline.records import Caption, Description, Evidence, PageWords
from cutline.vision.decoding import UnreadableImageError
from cutline.vision.probing import Prober
from cutline.vision.sight import Eyes, Sight

_NOT_LOADED = "image not loaded"
# How much better a picture must fit the runner-up than the winner, as a cosine, to overturn it.
_CLEARLY_BETTER = 0.04


@dataclass(frozen=True)
class PageContext:
    is_english: bool
    topic: Topic


class Describer:
    """Holds the models, each loaded when first needed. Use it from one thread at a time."""

    @cached_property
    def reader(self) -> Reader:
        return Reader()

    @cached_property
    def eyes(self) -> Eyes:
        return Eyes()

    @cached_property
    def prober(self) -> Prober:
        return Prober(self.eyes.encoders, self.eyes.open_naming.labeller)

    @cached_property
    def _grounder(self) -> Grounder:
        return Grounder(self.eyes.open_naming.labeller.vocabulary, self.prober, self.reader.lexicon)

    def warm_up(self) -> None:
        """Load everything now, so that the first image does not wait for it."""
        self.reader.read(["A cat on a mat."], Topic())
        self.prober.embed("a cat")
        _ = self._grounder

    def context(self, main_text: str, declared_language: str) -> PageContext:
        if not main_text.strip():
            return PageContext(declared_language[:2].lower() in ("en", ""), Topic())
        is_english = self.reader.is_english(main_text, declared_language)
        return PageContext(is_english, self.reader.topic_of(main_text) if is_english else Topic())

    def describe(
        self,
        description: Description,
        words: PageWords,
        content: bytes | None,
        context: PageContext,
        labels: tuple[str, ...] = (),
    ) -> Description:
        """Add facets and regions to what the page stage found."""
        texts, rival = words.texts, words.rival_caption
        readings = self._read(texts, context)
        sight, problem = self._look(content, labels, readings)
        if sight and sight.type == "blank" and description.url.startswith("data:"):
            # A stand-in until the page's script loads the real one.
            sight, problem = None, _NOT_LOADED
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
            regions, tags = self._grounder.ground(claims, sight, sight.verdict)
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
            problem=problem,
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
        self,
        content: bytes | None,
        labels: tuple[str, ...],
        readings: list[tuple[Evidence, Reading]],
    ) -> tuple[Sight | None, str | None]:
        if content is None:
            return None, _NOT_LOADED
        nouns = [noun.phrase for _, reading in readings[:3] for noun in reading.nouns]
        page_words = [(phrase.base or phrase.label).replace("_", " ") for phrase in nouns]
        try:
            return self.eyes.look(content, labels, page_words), None
        except UnreadableImageError as error:
            return None, str(error)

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
