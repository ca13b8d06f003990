"""The things in a picture: its tags and regions, and whether it shows a given noun."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import filterfalse

import numpy as np
from scipy.special import expit

from cutline.arrays import Floats
from cutline.records import PEOPLE, PERSON, Region
from cutline.runtime.siglip import SigLIP
from cutline.vision import appearance, arrangement, colours, outlines
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.choices import chances, choose
from cutline.vision.detection import Detections
from cutline.vision.tagging import Tag
from cutline.vision.vocabulary import Label

_FILLS_THE_PICTURE = 0.6
_LEAST_FOREGROUND = 0.15
_NEVER_RULED_OUT = 0.02
_SURE_OF_REGION = 0.45
# What is asked of the whole image tells of one thing only if that is what it is mostly of.
_LEADS, _RIVALS, _ALL_BUT_ALONE = 0.5, 0.2, 0.75
_SURE_OF_ACTION = 0.7
# For a region's commonest colour, and for its second.
_SURE_OF_COLOURS = 0.45, 0.7


@dataclass(frozen=True)
class Match:
    """How well the picture matches a noun."""

    presence: float
    prominence: float = 0.0
    """How likely it is what the whole picture is of."""
    regions: tuple[int, ...] = ()
    label: Label | None = None
    """The vocabulary's, if it has one for the noun."""
    is_common: bool = False


class ObjectReader:
    def __init__(
        self,
        image: ImageAnalysis,
        colour_map: appearance.ColourMap,
        labels: tuple[str, ...],
        page_words: Sequence[str],
        has_boxes: bool,
    ) -> None:
        """`labels` replace the vocabulary."""
        self._image, self._models, self.has_boxes = image, image.models, has_boxes
        self._tagger = self._models.list_tagger(labels) if labels else self._models.tagger
        self._scorer = self._tagger.scorer
        self._scores = scores = self._scorer.score(image.features, page_words)
        if has_boxes:
            self._scores = scores = replace(scores, presence=self._presence_with_boxes())
        self.tags = self._tagger.tags(scores)
        self.shows_people = self._scorer.people.are_shown(scores.presence)

        segment_tags = self._tagger.segment_tags(scores)
        foreground = scores.segments @ outlines.by_cell(colour_map.foreground)
        for number in np.flatnonzero(foreground <= _LEAST_FOREGROUND * scores.segments.sum(axis=1)):
            segment_tags[number] = segment_tags[number] if labels else None
        self._cells, tags = _merged(scores.segments, segment_tags)
        self.areas: list[float] = self._cells.mean(axis=1).tolist()
        self._labels = [tag.label if tag else None for tag in tags]
        self._subject = arrangement.subject_of(self._cells, self._labels, image.features.tokens)
        owners = outlines.memberships(self._cells, colour_map.pixels).argmax(axis=0)
        self._owners = outlines.without_islands(owners)
        self.regions = [
            Region(
                tag.label.name if tag else None,
                round(tag.confidence, 2) if tag else 0.0,
                number == self._subject,
                [name for name, _ in colours.dominant(colour_map.within(self._owners == number))],
                outlines.outline(self._owners, number),
            )
            for number, tag in enumerate(tags)
        ]
        self._colour_map = colour_map
        if not labels:
            sure = filterfalse(self._is_second_guess, self.tags)
            self.tags = [replace(t, colour=self._colour(t), action=self._action(t)) for t in sure]

    def subject_colours(self) -> list[appearance.Quality]:
        if self._subject is None:
            return []
        own = self._owners == self._subject
        visible = self._colour_map.within(own)
        # A patch of the backdrop has only the blurred edge of the thing beside it.
        return colours.dominant(visible) if len(visible) > _LEAST_FOREGROUND * own.sum() else []

    def relations(self) -> list[tuple[int, str, int]]:
        """Between regions, by their positions."""
        return list(arrangement.relations(self._cells, self._labels, self._subject))

    def framing(self) -> list[appearance.Quality]:
        if self._subject is None or self._labels[self._subject] is None:
            return []
        width, height = self._image.decoded.image.size
        return appearance.framing(self._owners == self._subject, width / height)

    def boxes(self, noun: str) -> Detections:
        return self._models.detector.find(self._image.proposals, noun)

    def supported_by(self, senses: list[str]) -> list[Tag]:
        """Tags of middling confidence that often occur together with these senses."""
        return self._models.tagger.supported_by(self._scores, senses)

    def has_label(self, word: str) -> bool:
        return bool(self._scorer.vocabulary.positions(word, ()))

    def match_labels(self, word: str, senses: Sequence[str], least: float) -> Match | None:
        """The vocabulary's best label for a noun, or under `least` that of its first sense."""
        vocabulary, scores = self._scorer.vocabulary, self._scores
        best = max(vocabulary.positions(word, senses), key=scores.presence.item, default=None)
        if best is None or scores.presence[best] < least:
            best = next(iter(vocabulary.positions("", senses[:1])), None)
        if best is None:
            return None
        label, is_common = vocabulary.labels[best], self._scorer.is_common(best)
        presence = scores.presence.item(best)
        if label.kind == "thing" and not is_common:  # The detector has been asked for the others.
            presence = self._raised_by_boxes(label.name, presence)
        regions = self._regions_of(self._scorer.by_segment(scores, best))
        return Match(presence, scores.in_whole.item(best), regions, label, is_common)

    def match_text(self, noun: str) -> Match:
        """For a noun outside the vocabulary, which competes with all of its labels."""
        scores, embedding = self._scores, self._models.embed_text(f"a photo of a {noun}")
        in_whole = float(expit(SigLIP.LOGIT_SCALE * embedding @ scores.whole - scores.rivals[-1]))
        by_part = expit(scores.views @ embedding + self._scorer.expected_prior - scores.rivals[:-1])
        presence = min(max(1.5 * in_whole, float(np.sqrt(in_whole * by_part.max()))), 0.95)
        by_segment = by_part[: len(scores.segments)]
        # These chances are not calibrated, so only the likeliest place is taken.
        regions = self._regions_of(by_segment * (by_segment == by_segment.max()))
        return Match(self._raised_by_boxes(noun, presence), in_whole, regions)

    def _is_second_guess(self, tag: Tag) -> bool:
        """A rare thing that is nowhere in particular, while another thing leads in its place."""
        position = self._scorer.vocabulary.positions(tag.label.name, ())[0]
        is_rare = tag.label.kind == "thing" and not self._scorer.is_common(position)
        placed = [other for other in self.tags if other.label in self._labels]
        things = (
            x for x in placed if x.label.kind == "thing" and x.label.name not in (PERSON, PEOPLE)
        )
        return is_rare and tag not in placed and any(x.prominence >= _RIVALS for x in things)

    def _colour(self, tag: Tag) -> str | None:
        """Light and shade fool the pixels, and the ground fools the model, so both must agree."""
        if (
            tag.prominence < _LEADS
            or tag.label.kind != "thing"
            or tag.label.name in (PERSON, PEOPLE)
        ):
            return None
        own = next((r.colours for r in self.regions if r.label == tag.label.name), [])
        guesses = chances("colour", self._scores.whole)
        ranked = zip(own, _SURE_OF_COLOURS, strict=False)
        return next((colour for colour, least in ranked if guesses[colour] >= least), None)

    def _action(self, tag: Tag) -> str | None:
        if tag.label.name in (PERSON, PEOPLE):
            # A surfboard alone looks much like surfing.
            others = (other.prominence for other in self.tags if other.label != tag.label)
            is_of_thing = max(others, default=0) >= _ALL_BUT_ALONE
            return (
                None
                if is_of_thing
                else choose("action of people", self._scores.whole, _SURE_OF_ACTION)
            )
        if tag.prominence >= _LEADS and self._scorer.vocabulary.is_a(tag.label, "animal"):
            return choose("action of animals", self._scores.whole, _SURE_OF_ACTION)
        return None

    def _presence_with_boxes(self) -> Floats:
        detector, before = self._models.detector, self._scores.presence
        presence, sought = before.copy(), self._tagger.worth_detecting(detector.common)
        if labels := list(sought.values()):
            presence[labels] = detector.revise(self._image.proposals, list(sought), before[labels])
        # The detector misses what fills the frame, such as the face of a portrait.
        is_subject = self._scores.in_whole >= _FILLS_THE_PICTURE
        return np.where(is_subject, np.maximum(presence, before), presence)

    def _raised_by_boxes(self, noun: str, presence: float) -> float:
        """The detector misses most rare things, so it may raise their presence but not lower it."""
        if not self.has_boxes:
            return presence
        prior = np.array([max(presence, _NEVER_RULED_OUT)], np.float32)
        revised = self._models.detector.revise(self._image.proposals, [noun], prior)
        return max(presence, revised.item())

    def _regions_of(self, by_segment: Floats) -> tuple[int, ...]:
        chances = self._cells @ (by_segment @ self._scores.segments) / self._cells.sum(axis=1)
        return tuple(np.flatnonzero(chances >= _SURE_OF_REGION).tolist())


def _merged(segments: Floats, tags: list[Tag | None]) -> tuple[Floats, list[Tag | None]]:
    """Segments with one label make one region. The largest region comes first."""
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for number, tag in enumerate(tags):
        groups[tag.label if tag else number].append(number)
    ordered = sorted(groups.values(), key=lambda group: -segments[group].sum())
    surest = [max((tags[n] for n in g), key=lambda t: t.confidence if t else 0) for g in ordered]
    return np.array([segments[group].sum(axis=0) for group in ordered]), surest
