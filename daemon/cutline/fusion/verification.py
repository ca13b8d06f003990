"""What the image says of a single claim, from a model's sentence or from a question."""

from functools import cached_property

from cutline.fusion.grounding import Grounder
from cutline.fusion.written import Written
from cutline.language import words
from cutline.language.english import English
from cutline.language.inflection import plural
from cutline.language.parse import Noun
from cutline.records import PERSON
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.detection import Detections
from cutline.vision.readers import Reading

# Shares of the pixels. A thing without a box may be small, and a chart's line is thin.
_COLOUR_IN_BOX, _COLOUR_IN_PHOTO, _COLOUR_IN_GRAPHIC = 0.05, 0.008, 0.002
_COLOUR_OF_BACKGROUND = 0.2


class Verifier:
    def __init__(
        self, language: English, image: ImageAnalysis, reading: Reading, on_page: str
    ) -> None:
        """`on_page` is what the page says of the image."""
        self.language, self.image, self.reading, self.on_page = language, image, reading, on_page
        self.lines = [line.text for line in reading.lines]
        # A chart's ticks would bear out almost any figure.
        worded = (x for x in self.lines if image.type != "chart" or any(map(str.isalpha, x)))
        self.written = Written(on_page, *worded)
        self.is_graphic = reading.objects is None
        self._chances: dict[str, float] = {}

    def is_part_of_graphic(self, noun: Noun) -> bool:
        """Whether it is one of a graphic's own words, or such as all graphics are made of."""
        own = [word for word in noun.lemma.split() if word not in words.GRAPHIC_PARTS]
        return self.is_graphic and all(
            self.written.has(x) or self.written.has(plural(x)) for x in own
        )

    def chance(self, noun: Noun) -> float:
        """That the image shows it."""
        if noun.label not in self._chances:
            self._chances[noun.label] = self._grounder.chance(noun)
        return self._chances[noun.label]

    def boxes(self, noun: Noun) -> Detections:
        """For any word for people, those of all people."""
        if self.is_graphic:
            return Detections()
        return self._grounder.boxes(PERSON if noun.is_human else noun.lemma)

    def has_colour(self, colour: str, noun: Noun | None = None) -> bool:
        if (pixels := self.reading.colours) is None:
            return False
        boxes = self.boxes(noun) if noun else Detections()
        if boxes.credible:
            return any(pixels.share_of(colour, x.box) >= _COLOUR_IN_BOX for x in boxes.candidates)
        least = _COLOUR_IN_GRAPHIC if self.is_graphic else _COLOUR_IN_PHOTO
        return pixels.share_of(colour) >= least

    def has_background(self, colour: str) -> bool:
        pixels = self.reading.colours
        return pixels is not None and pixels.share_of(colour) >= _COLOUR_OF_BACKGROUND

    @cached_property
    def _grounder(self) -> Grounder:
        return Grounder(self.image, self.reading.objects_of(self.image), self.language)
