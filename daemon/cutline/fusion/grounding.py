"""Asking the pixels about nouns."""

from dataclasses import replace

from cutline.fusion.evidence import NounMention, SeenTag
from cutline.fusion.resolve import CONFIRMS_AUTHOR, is_in_focus
from cutline.language.english import English
from cutline.language.parse import Noun, Sense
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.detection import Detections
from cutline.vision.readers.objects import Match, ObjectReader
from cutline.vision.tagging import Tag

# For a word of the model's sentence. The chances of rare things err far on the low side.
_CONFIRMS_COMMON, _CONFIRMS_RARE = 0.3, 0.12
_SENSES_TRIED = 4


class Grounder:
    def __init__(self, image: ImageAnalysis, objects: ObjectReader, language: English) -> None:
        self._image, self._objects, self._language = image, objects, language
        self._may_embed = True

    def grounded(self, mention: NounMention) -> NounMention:
        """The mention with what the pixels say of it. Give the most relevant first."""
        noun = mention.noun
        if noun.name_kind is not None or not noun.senses:
            return mention
        # A lamp in the picture does not prove the "desk lamp" of a paragraph nearby.
        is_whole = noun.lemma == noun.entry or self._objects.has_label(noun.lemma)
        if not mention.is_authored and (noun.facet == "abstract" or not is_whole):
            return mention
        match = self._match_labels(noun)
        is_thing = noun.facet == "object" and not noun.senses[0].is_human
        if match is None and is_thing and is_in_focus(mention) and self._may_embed:
            match = self._objects.match_text(noun.label)
            # That takes a third as long as the image did, so at depth facets only one noun gets it.
            self._may_embed = self._objects.has_boxes
        label = match.label if match else None
        mention = replace(mention, was_sought=True, match=match)
        mention = replace(mention, seen_sense=self._sense(label.sense if label else None))
        is_likely = mention.is_authored or (match and match.presence >= CONFIRMS_AUTHOR)
        has_shape = label.kind == "thing" if label else noun.facet == "object"
        boxes = self._boxes(noun.label, mention.sense) if is_likely and has_shape else None
        return replace(mention, boxes=boxes)

    def seen(self, tag: Tag, *, is_doubtful: bool = False) -> SeenTag:
        sense = self._sense(tag.label.sense)
        boxes = self._boxes(tag.label.name, sense) if tag.label.kind == "thing" else None
        return SeenTag(tag, sense, boxes, is_doubtful)

    def supports(self, noun: Noun) -> bool:
        """Whether the pixels give any reason to believe a noun that another model has said."""
        if noun.senses[0].is_human:
            return self._objects.shows_people
        if any(sense.is_a("body_part.n.01") for sense in noun.senses[:2]):
            return True  # Its owner is checked as a noun of its own.
        match = self._match_labels(noun)
        if match is None and noun.facet not in ("object", "scene"):
            return True
        presence, is_common = (match.presence, match.is_common) if match else (0, False)
        if match.label.kind != "thing" if match and match.label else noun.facet == "scene":
            # Any thing in the foreground outscores a setting, so it is judged by itself.
            fits = self._image.similarity(f"a photo of a {noun.label}") >= 0
            return fits or presence >= CONFIRMS_AUTHOR
        if not is_common or " " in noun.label:  # An "astronaut suit" is no suit.
            presence = max(presence, self._objects.match_text(noun.label).presence)
        return presence >= (_CONFIRMS_COMMON if is_common else _CONFIRMS_RARE)

    def _match_labels(self, noun: Noun) -> Match | None:
        """Where a word's senses look different, as a crane's do, the pixels choose among them."""
        senses = [sense.name for sense in noun.senses[:_SENSES_TRIED]]
        return self._objects.match_labels(noun.label, senses, CONFIRMS_AUTHOR)

    def _sense(self, name: str | None) -> Sense | None:
        return self._language.sense(name) if name else None

    def _boxes(self, noun: str, sense: Sense | None) -> Detections | None:
        if not self._objects.has_boxes or (sense and sense.is_human):
            return None  # The detector tells no chef from a waiter, so people share their boxes.
        found = self._objects.boxes(self._language.singular(noun))
        return found if self._language.is_countable(noun) else replace(found, count=None)
