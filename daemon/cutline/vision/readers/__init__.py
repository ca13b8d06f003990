"""What is read from an image. Its type picks the readers, here and nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from cutline.records import ImageType, Request
from cutline.vision import appearance, reading_order
from cutline.vision.analysis import ImageAnalysis
from cutline.vision.choices import choose
from cutline.vision.readers.objects import ObjectReader

Reader = Literal[
    "light", "setting", "objects", "layout", "caption", "boxes", "text", "scene text", "sentence"
]
""""caption" compares the caption with the picture, and "layout" relates the regions."""

_DEPICTION: set[Reader] = {"objects", "boxes", "scene text", "sentence"}
# Graphics get no objects, since most that the models find in them are false.
_GRAPHIC: set[Reader] = {"text", "sentence"}
_READERS: dict[ImageType, set[Reader]] = {
    "photo": _DEPICTION | {"light", "setting", "layout", "caption"},
    "illustration": _DEPICTION,
    "blank": set(),
}
_ONLY_AT_FULL: set[Reader] = {"boxes", "scene text", "sentence"}
_SURE_OF_SCENE_TEXT = 0.93
_SURE_OF_TIME = 0.75


@dataclass(frozen=True)
class Reading:
    readers: set[Reader]
    qualities: list[appearance.Quality]
    objects: ObjectReader | None
    contacts: list[tuple[int, str, int]]
    lines: list[reading_order.TextLine]
    heading: str | None
    colours: appearance.ColourMap | None = None

    def objects_of(self, image: ImageAnalysis) -> ObjectReader:
        """For checking a single noun, which is worth doing even in a graphic."""
        colours = self.colours or appearance.ColourMap.of(image.decoded, image.square)
        return self.objects or ObjectReader(image, colours, (), (), has_boxes=False)


def readers_for(image_type: ImageType, request: Request) -> set[Reader]:
    readers = _READERS.get(image_type, _GRAPHIC)
    if readers and request.labels:  # The user's own labels are sought in any type of image.
        readers = readers | {"objects", "boxes"}
    return readers if request.depth == "full" else readers - _ONLY_AT_FULL


def read(image: ImageAnalysis, request: Request, page_words: Sequence[str] = ()) -> Reading:
    """`page_words` suggest topics."""
    # The products here are small, and NumPy's idle threads would spin on the models' cores.
    with image.models.thread_pools.limit(limits=1, user_api="blas"):
        readers = readers_for(image.type, request)
        if not readers:
            return Reading(readers, [], None, [], [], None)
        colours = appearance.ColourMap.of(image.decoded, image.square)
        qualities = [("animated", 0.9)] * image.decoded.animated
        objects, contacts, lines = None, [], []
        if "light" in readers:
            qualities += appearance.light_and_texture(image.decoded.image)
            if time := choose("time of day", image.embedding, _SURE_OF_TIME):
                qualities.append((time, 0.6))
        if "objects" in readers:
            objects = ObjectReader(image, colours, request.labels, page_words, "boxes" in readers)
        qualities += colours.palette(objects.subject_colours() if objects else [])
        if objects and "layout" in readers:
            qualities += objects.framing()
            contacts = objects.relations()
        if "text" in readers:
            lines = image.lines
        elif "scene text" in readers and image.has_text:
            lines = list(filter(_is_legible, image.lines))
    heading = reading_order.title_of(lines) if "text" in readers else None
    return Reading(readers, qualities, objects, contacts, lines, heading, colours)


def _is_legible(line: reading_order.TextLine) -> bool:
    """In a scene, far-off signs are half read, and railings and windows pass for letters."""
    return line.confidence >= _SURE_OF_SCENE_TEXT and sum(map(str.isalnum, line.text)) > 1
