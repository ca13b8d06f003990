"""The vision stage as a whole: from image bytes to what the pixels show."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import cast

import numpy as np
from threadpoolctl import ThreadpoolController

from cutline.arrays import Floats
from cutline.records import ImageType, Region
from cutline.vision import appearance, arrangement, colours, outlines
from cutline.vision.appearance import Quality
from cutline.vision.backdrop import backdrop
from cutline.vision.detection import Detector, Proposals
from cutline.vision.encoders import Encoders
from cutline.vision.exposure import Exposure
from cutline.vision.image_types import TypeJudge
from cutline.vision.labelling import LabelWeights, Verdict
from cutline.vision.lettering import TextReader
from cutline.vision.naming import ListedNaming, OpenNaming, Tag
from cutline.vision.narration import Narrator
from cutline.vision.reading_order import TextLine

# In other types of image, whatever looks like a thing is most likely none.
_DEPICTING: tuple[ImageType, ...] = ("photo", "illustration")
_SURE_OF_SCENE_TEXT = 0.93
_FILLS_THE_PICTURE = 0.6


@dataclass
class Sight:
    type: ImageType
    embedding: Floats | None = None
    qualities: list[Quality] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)
    region_cells: Floats | None = None
    relations: list[tuple[int, str, int]] = field(default_factory=list)
    """Between regions, by their positions."""
    verdict: Verdict | None = None
    lines: list[TextLine] = field(default_factory=list)
    proposals: Proposals | None = None


class Eyes:
    def __init__(
        self, encoders: Encoders | None = None, weights: LabelWeights | None = None
    ) -> None:
        self.encoders = encoders or Encoders()
        self._weights = weights or LabelWeights.shipped()
        self.open_naming = OpenNaming(self.encoders, self._weights)
        self.listed_naming = lru_cache(maxsize=2)(self._listed_naming)
        self._types = TypeJudge()
        self._thread_pools = ThreadpoolController()

    @cached_property
    def text_reader(self) -> TextReader:
        return TextReader()

    @cached_property
    def detector(self) -> Detector:
        return Detector()

    @cached_property
    def narrator(self) -> Narrator:
        return Narrator()

    def sparing_threads(self) -> AbstractContextManager[object]:
        """The products here are small, and NumPy's idle threads would spin on the models' cores."""
        return cast(
            AbstractContextManager[object], self._thread_pools.limit(limits=1, user_api="blas")
        )

    def look(
        self,
        exposure: Exposure,
        labels: tuple[str, ...] = (),
        page_words: Sequence[str] = (),
        *,
        closely: bool = False,
    ) -> Sight:
        """`labels` replace the vocabulary, and `page_words` suggest topics.

        `closely` adds boxes, and the text in any type of image.
        """
        if exposure.decoded.is_blank:
            return Sight("blank")
        with self.sparing_threads():
            sight = self._examine(exposure, labels, page_words, closely)
            if sight.type not in _DEPICTING:
                sight.lines = self.lines(exposure)
            elif closely and self.text_reader.has_text(exposure.detailed):
                sight.lines = list(filter(_is_legible_in_a_scene, self.lines(exposure)))
        return sight

    def embedded(self, exposure: Exposure) -> tuple[Floats, Floats]:
        seen = exposure.impressions
        seen.embedded = seen.embedded or self.encoders.embed(exposure.square)
        return seen.embedded

    def lines(self, exposure: Exposure) -> list[TextLine]:
        seen = exposure.impressions
        if seen.lines is None:
            seen.lines = self.text_reader.read(exposure.detailed)
        return seen.lines

    def _examine(
        self, exposure: Exposure, labels: tuple[str, ...], page_words: Sequence[str], closely: bool
    ) -> Sight:
        decoded, square, seen = exposure.decoded, exposure.square, exposure.impressions
        embedded = self.embedded(exposure)
        flatness = appearance.flatness(decoded.image)
        sight = Sight(self._types.judge(embedded[0], flatness, decoded.elongation), embedded[0])
        pixels = outlines.small_square(square)
        figure = ~backdrop(decoded, pixels)
        named = colours.name_pixels(pixels)
        sight.qualities = appearance.palette(pixels[figure], named[figure])
        if decoded.animated:
            sight.qualities.append(("animated", 0.9))
        if sight.type == "photo":
            sight.qualities += appearance.light_and_texture(decoded.image)
        if sight.type not in _DEPICTING and not labels:
            return sight

        naming = self.listed_naming(labels) if labels else self.open_naming
        seen.encoding = encoding = seen.encoding or self.encoders.encode(square, embedded)
        verdict = naming.labeller.weigh(encoding, page_words)
        if closely:
            seen.proposals = seen.proposals or self.detector.propose(exposure.detailed)
            sight.proposals = seen.proposals
            verdict = self._revised(verdict, seen.proposals, naming.sought(self.detector.everyday))
        sight.verdict = verdict
        sight.tags = naming.tags(verdict)
        segment_tags = naming.segment_tags(verdict)
        if not labels:
            is_figure = verdict.segments @ outlines.by_cell(figure) > 0.15 * verdict.segments.sum(
                axis=1
            )
            segment_tags = [
                tag if kept else None for tag, kept in zip(segment_tags, is_figure, strict=True)
            ]
        cells, tags = _merged(verdict.segments, segment_tags)
        found = [tag.label if tag else None for tag in tags]
        subject = arrangement.subject_of(cells, found, encoding.tokens)
        owners = outlines.memberships(cells, pixels).argmax(axis=0)
        sight.region_cells = cells
        sight.regions = [
            Region(
                tag.label.name if tag else None,
                round(tag.confidence, 2) if tag else 0.0,
                number == subject,
                [name for name, _ in colours.dominant(named[(owners == number) & figure])],
                outlines.outline(owners, number),
            )
            for number, tag in enumerate(tags)
        ]
        if sight.type == "photo" and subject is not None and tags[subject]:
            sight.relations = list(arrangement.relations(cells, found, subject))
            sight.qualities += appearance.framing(
                owners == subject, decoded.image.width / decoded.image.height
            )
        return sight

    def _revised(self, verdict: Verdict, proposals: Proposals, sought: dict[str, int]) -> Verdict:
        presence, labels = verdict.presence.copy(), list(sought.values())
        if sought:
            presence[labels] = self.detector.revise(proposals, list(sought), presence[labels])
        # The detector misses what fills the frame, such as the face of a portrait.
        is_subject = verdict.in_whole >= _FILLS_THE_PICTURE
        presence[is_subject] = np.maximum(presence, verdict.presence)[is_subject]
        return replace(verdict, presence=presence)

    def _listed_naming(self, labels: tuple[str, ...]) -> ListedNaming:
        return ListedNaming(self.encoders, self._weights, list(labels))


def _is_legible_in_a_scene(line: TextLine) -> bool:
    """Far-off signs are half read, and railings and windows pass for letters."""
    return line.confidence >= _SURE_OF_SCENE_TEXT and sum(map(str.isalnum, line.text)) > 1


def _merged(segments: Floats, tags: list[Tag | None]) -> tuple[Floats, list[Tag | None]]:
    """Segments with one label make one region. The largest region comes first."""
    groups: defaultdict[object, list[int]] = defaultdict(list)
    for number, tag in enumerate(tags):
        groups[tag.label if tag else number].append(number)
    ordered = sorted(groups.values(), key=lambda group: -segments[group].sum())
    surest = [
        max((tags[n] for n in group), key=lambda t: t.confidence if t else 0) for group in ordered
    ]
    return np.array([segments[group].sum(axis=0) for group in ordered]), surest
