"""Step 4: the entities that are worth keeping, as the fields of a description."""

from collections import Counter

from msgspec.structs import replace

from cutline.fusion.boxes import boxes_of
from cutline.fusion.correspondence import judged_caption
from cutline.fusion.evidence import Entity, ImageEvidence
from cutline.fusion.relations import relations_of
from cutline.fusion.resolve import resolve
from cutline.fusion.score import score
from cutline.records import Description, Facets, Region, Term

_MOST = {"object": 12, "scene": 5, "perceptual": 6, "abstract": 5, "ocr": 8}
_LEAST_IF_AUTHORED, _LEAST_IF_ELSEWHERE = 0.13, 0.2
_MOST_ATTRIBUTES = 4


def fuse(
    first: Description, evidence: ImageEvidence, weights: dict[str, float]
) -> tuple[Description, list[Entity]]:
    """What the page stage found of an image with all that the evidence adds, and what was kept."""
    pixels, entities = evidence.pixels, resolve(evidence)
    scored = sorted(((score(e, pixels, weights), e) for e in entities), key=lambda pair: -pair[0])
    kept = _select(scored, evidence)
    boxes = boxes_of(selected := [entity for _, entity in kept], evidence)
    facets = Facets(relation=relations_of(kept, boxes, evidence))
    for place, (weight, entity) in enumerate(kept):
        own = [number for number, (owner, _) in enumerate(boxes) if owner == place]
        getattr(facets, entity.facet).append(_term(entity, weight, own))
    first = replace(first, caption=judged_caption(entities, evidence), facets=facets)
    if pixels is None:
        return first, selected
    looks = [
        Term(label=word, weight=share, evidence=["pixels"]) for word, share in pixels.qualities
    ]
    facets.perceptual = sorted(facets.perceptual + looks, key=lambda term: -term.weight)
    del facets.perceptual[_MOST["perceptual"] :]
    return replace(
        first,
        type=pixels.type,
        regions=[_named(region, n, entities) for n, region in enumerate(pixels.regions)],
        objects=[box for _, box in boxes],
        text=pixels.text,
        heading=pixels.heading,
    ), selected


def _select(
    scored: list[tuple[float, Entity]], evidence: ImageEvidence
) -> list[tuple[float, Entity]]:
    kept, counts = [], Counter[str]()
    for weight, entity in scored:
        group = (
            "ocr"
            if "ocr" in entity.sources and not (entity.is_seen or entity.authored)
            else entity.facet
        )
        if counts[group] < _MOST[group] and _holds(entity, weight, evidence):
            counts[group] += 1
            kept.append((weight, entity))
    return kept


def _holds(entity: Entity, weight: float, evidence: ImageEvidence) -> bool:
    sources = entity.sources
    if entity.is_seen or sources[-1] == "ocr":
        return True
    if entity.authored or weight < _LEAST_IF_ELSEWHERE:
        return bool(entity.authored) and weight >= _LEAST_IF_AUTHORED
    if entity.facet == "abstract":
        # The page's topic, and not just a word that it happens to use often.
        is_topic = entity.mentions[0].is_topical and ("title" in sources or len(sources) > 1)
        return is_topic and not entity.is_name
    # Without pixels or better words, a file name is the best evidence left.
    has_better = evidence.pixels or any(mention.is_authored for mention in evidence.mentions)
    return "filename" in sources and not (has_better or entity.is_name)


def _term(entity: Entity, weight: float, boxes: list[int]) -> Term:
    # A second mention in one text is another one of the kind: "a red car and a blue car".
    firsts = {mention.source: mention.noun for mention in reversed(entity.authored)}
    attributes = dict.fromkeys(
        word for noun in reversed(firsts.values()) for word in noun.attributes
    )
    return Term(
        label=entity.label,
        weight=round(weight, 2),
        specific=entity.is_name,
        sense=entity.sense.name if entity.sense else None,
        attributes=[a for a in attributes if a not in entity.label.split()][:_MOST_ATTRIBUTES],
        count=entity.count,
        evidence=entity.sources,
        regions=list(entity.regions),
        objects=boxes,
    )


def _named(region: Region, number: int, entities: list[Entity]) -> Region:
    for entity in entities:
        if number in entity.renamed_regions:
            confidence = min(region.confidence or 0.5, entity.presence or 0)
            return replace(region, label=entity.label, confidence=round(confidence, 2))
    return region
