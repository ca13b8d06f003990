"""Step 4: the entities that are worth keeping."""

from collections import Counter

from cutline.fusion.evidence import Entity, ImageEvidence, Pixels, Scored

_MOST = {"object": 12, "scene": 5, "perceptual": 3, "abstract": 5, "ocr": 8}
_LEAST_IF_AUTHORED, _LEAST_IF_ELSEWHERE = 0.13, 0.2
_NOT_RULED_OUT = 0.05
_STATED = 0.6
_FEWEST_LETTERS = 3


def select(scored: Scored, evidence: ImageEvidence) -> Scored:
    """The weightiest first."""
    kept, counts = [], Counter[str]()
    for weight, entity in sorted(scored, key=lambda pair: -pair[0]):
        is_only_read = "ocr" in entity.sources and not (entity.is_seen or entity.authored)
        group = "ocr" if is_only_read else entity.facet
        if counts[group] < _MOST[group] and _holds(entity, weight, evidence):
            counts[group] += 1
            kept.append((weight, entity))
    return kept


def _holds(entity: Entity, weight: float, evidence: ImageEvidence) -> bool:
    sources = entity.sources
    if not entity.is_seen and sum(map(str.isalnum, entity.label)) < _FEWEST_LETTERS:
        return False  # "Mr.", or a piece of a file name.
    if entity.is_seen or sources[-1] == "ocr":
        return True
    if entity.authored:
        return weight >= _LEAST_IF_AUTHORED and _is_credible(entity, evidence.pixels)
    if weight < _LEAST_IF_ELSEWHERE:
        return False
    if entity.facet == "abstract":
        # The page's topic, and not just a word that it happens to use often.
        is_topic = entity.mentions[0].is_topical and len(sources) > 1
        return is_topic and not entity.is_name
    # Without pixels or better words, a file name is the best evidence left.
    has_better = evidence.pixels or any(mention.is_authored for mention in evidence.mentions)
    return "filename" in sources and not (has_better or entity.is_name)


def _is_credible(entity: Entity, pixels: Pixels | None) -> bool:
    """For the author's word that the pixels have not confirmed."""
    if entity.is_name or pixels is None:
        return True
    if pixels.has_objects and entity.facet == "object":
        if entity.is_human:
            return pixels.shows_people
        if entity.presence is not None:
            return entity.presence >= _NOT_RULED_OUT
    return any(mention.salience >= _STATED or mention.is_topical for mention in entity.authored)
