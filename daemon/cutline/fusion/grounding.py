"""Asking the pixels about nouns."""

from dataclasses import replace
from functools import cache

import numpy as np
from scipy.special import expit, logit

from cutline import folders
from cutline.fusion.evidence import NounMention, SeenTag
from cutline.fusion.resolve import CONFIRMS_AUTHOR, is_in_focus
from cutline.language import words
from cutline.language.english import English
from cutline.language.inflection import with_article
from cutline.language.parse import Noun, Sense
from cutline.records import PEOPLE, PERSON
from cutline.vision import captioning
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.detection import Detections
from cutline.vision.readers.objects import Match, ObjectReader
from cutline.vision.tagging import Tag

_SENSES_TRIED = 4
_CLEAR_LEAD = 0.005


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
        if noun.is_human and is_in_focus(mention) and not self._looks_the_part(noun):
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

    def chance(self, noun: Noun) -> float:
        """That the picture shows it, by all three models. It takes one step of the largest."""
        return float(expit(np.dot(self.clues(noun), _weights())))

    def clues(self, noun: Noun) -> list[float]:
        senses = [sense.name for sense in noun.senses[:_SENSES_TRIED]]
        match = self._objects.match_labels(PERSON if noun.is_human else noun.label, senses, 0)
        presence = match.presence if match else 0
        if not (match and match.is_common) or (" " in noun.label and not noun.is_human):
            presence = max(presence, self._objects.match_text(noun.label).presence)
        has_shape = match.label.kind == "thing" if match and match.label else noun.facet != "scene"
        # Any thing in the foreground outscores a setting, so a low score says little against one.
        odds = float(logit(np.clip(presence, 0.005 if has_shape else 0.08, 0.98)))
        is_common = bool(match and match.is_common and has_shape)
        reply = self._image.affirms(
            captioning.whether_shown(with_article(noun.label), noun.is_singular)
        )
        return [1, reply, odds, is_common]

    def boxes(self, noun: str) -> Detections:
        return self._objects.boxes(noun)

    def _looks_the_part(self, noun: Noun) -> bool:
        """An astronaut can be seen to be one, but not a guest or a villain."""
        if noun.entry in (*words.RIVALS, PERSON, PEOPLE) or not self._objects.shows_people:
            return True
        own, plain = (
            self._image.similarity(f"a photo of {with_article(word)}")
            for word in (noun.lemma, PERSON)
        )
        return own > plain + _CLEAR_LEAD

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


@cache
def _weights() -> list[float]:
    """Fitted by `models/fit_presence.py`."""
    return folders.weights("presence-weights", list[float])
