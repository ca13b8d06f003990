"""How a caption relates to its picture, and whether it fits it at all."""

from cutline.fusion.wording import Claim
from cutline.language.phrases import Phrase
from cutline.language.reader import Reading
from cutline.records import Correspondence, ImageType

# Cosines between SigLIP's embeddings of a caption and of a picture.
_UNRELATED = 0.0
_LOOSELY_RELATED = 0.03
_IN_FOCUS = 0.8


def classify(
    reading: Reading,
    claims: dict[Phrase, Claim],
    image_type: ImageType | None,
    likeness: float | None,
) -> Correspondence | None:
    if image_type not in (None, "photo", "illustration"):
        return None if image_type == "blank" else "whole"
    focus = [claims[noun.phrase] for noun in reading.nouns if noun.phrase.shown >= _IN_FOCUS]
    if not focus:
        return "background" if reading.nouns else None
    if focus[0].facet == "scene":
        return "whole"
    if any(claim.facet == "object" for claim in focus):
        return "component"
    return (
        "metaphorical" if likeness is not None and likeness < _LOOSELY_RELATED else "illustrative"
    )


def is_mismatch(reading: Reading, claims: dict[Phrase, Claim], likeness: float) -> bool:
    """Whether a caption names plain things, and the picture is nothing like any of it."""
    named = [claims[noun.phrase] for noun in reading.nouns]
    leads_with_thing = bool(named) and named[0].facet == "object" and not named[0].term.specific
    return likeness < _UNRELATED and leads_with_thing
