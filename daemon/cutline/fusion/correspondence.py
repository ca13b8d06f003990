"""How a caption relates to its picture, and whether it fits it at all."""

from msgspec.structs import replace

from cutline.fusion.evidence import Entity, ImageEvidence, Pixels
from cutline.records import Caption, Correspondence

# Cosines between the embeddings of a caption and of a picture.
_UNRELATED, _LOOSELY_RELATED = 0.035, 0.065
_IN_FOCUS = 0.8


def judged_caption(entities: list[Entity], evidence: ImageEvidence) -> Caption | None:
    caption, pixels = evidence.caption, evidence.pixels
    named = [entity for entity in entities if "caption" in entity.sources]
    if caption is None or not evidence.is_caption_understood:
        return caption
    similarity = pixels.caption_similarity if pixels else None
    leads_with_thing = bool(named) and named[0].facet == "object" and not named[0].is_name
    if leads_with_thing and similarity is not None and similarity < _UNRELATED:
        return replace(caption, mismatch=True)
    return replace(caption, correspondence=_correspondence(named, pixels))


def _correspondence(named: list[Entity], pixels: Pixels | None) -> Correspondence | None:
    if pixels and not pixels.has_objects:
        return None if pixels.type == "blank" else "whole"
    focus = [entity.facet for entity in named if entity.mentions[0].salience >= _IN_FOCUS]
    if not focus:
        return "background" if named else None
    if focus[0] == "scene" or "object" in focus:
        return "whole" if focus[0] == "scene" else "component"
    similarity = pixels.caption_similarity if pixels else None
    is_far = similarity is not None and similarity < _LOOSELY_RELATED
    return "metaphorical" if is_far else "illustrative"
