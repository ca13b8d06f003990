"""The steps after `collect` in their order, and their result as the fields of a description."""

from msgspec.structs import replace

from cutline.fusion.correspondence import judged_caption
from cutline.fusion.evidence import Entity, ImageEvidence
from cutline.fusion.people import named_people
from cutline.fusion.relations import OwnedBox, relations_of
from cutline.fusion.resolve import resolve
from cutline.fusion.score import score
from cutline.fusion.select import select
from cutline.fusion.subject import with_subjects
from cutline.language.parse import Parse
from cutline.records import Description, Facets, Region, Term

_MOST_LOOKS, _MOST_ATTRIBUTES = 6, 4


def fuse(
    first: Description, evidence: ImageEvidence, weights: dict[str, float]
) -> tuple[Description, list[Entity]]:
    """What the page stage found of an image with all that the evidence adds, and what was kept."""
    pixels, entities = evidence.pixels, resolve(evidence)
    kept = select([(score(entity, pixels, weights), entity) for entity in entities], evidence)
    kept = with_subjects(kept, evidence)
    boxes = _boxes(selected := [entity for _, entity in kept], evidence)
    facets = Facets(relation=relations_of(kept, boxes, evidence))
    for place, (weight, entity) in enumerate(kept):
        own = [number for number, (owner, _) in enumerate(boxes) if owner == place]
        getattr(facets, entity.facet).append(_term(entity, weight, own, evidence.sentence))
    first = replace(first, caption=judged_caption(entities, evidence), facets=facets)
    if pixels is None:
        return first, selected
    looks = [Term(label=word, weight=x, evidence=["pixels"]) for word, x in pixels.qualities]
    facets.perceptual = sorted(facets.perceptual + looks, key=lambda t: -t.weight)[:_MOST_LOOKS]
    return replace(
        first,
        type=pixels.type,
        subtype=pixels.subtype,
        setting=pixels.setting,
        regions=[_named(region, n, entities) for n, region in enumerate(pixels.regions)],
        objects=[box for _, box in boxes],
        text=pixels.text,
        heading=pixels.heading,
    ), selected


def _boxes(entities: list[Entity], evidence: ImageEvidence) -> list[OwnedBox]:
    """The surest first."""
    found: list[OwnedBox] = []
    for person in named_people(evidence):
        owners = (n for n, e in enumerate(entities) if e.is_name and person.label.endswith(e.label))
        found.append((next(owners, person.label), person))
    for place, entity in enumerate(entities):
        found += [(place, box) for box in entity.boxes.credible] if entity.boxes else []
    return sorted(found, key=lambda owned: -owned[1].confidence)


def _term(entity: Entity, weight: float, boxes: list[int], sentence: Parse | None) -> Term:
    # A second mention in one text is another one of the kind: "a red car and a blue car".
    firsts = {mention.source: mention.noun for mention in reversed(entity.authored)}
    attributes = dict.fromkeys(a for noun in reversed(firsts.values()) for a in noun.attributes)
    if not attributes:
        attributes = dict.fromkeys(tag.colour for tag in entity.tags if tag.colour)
    is_said = entity.is_seen and sentence and any(map(entity.may_be, sentence.nouns))
    return Term(
        label=entity.label,
        weight=round(weight, 2),
        specific=entity.is_name,
        sense=entity.sense.name if entity.sense else None,
        attributes=[a for a in attributes if a not in entity.label.split()][:_MOST_ATTRIBUTES],
        count=entity.count,
        evidence=[*entity.sources, "sentence"] if is_said else entity.sources,
        regions=list(entity.regions),
        objects=boxes,
        main=entity.is_main,
        action=next((tag.action for tag in entity.tags if tag.action), None),
    )


def _named(region: Region, number: int, entities: list[Entity]) -> Region:
    for entity in entities:
        if number in entity.renamed_regions:
            confidence = min(region.confidence or 0.5, entity.presence or 0)
            return replace(region, label=entity.label, confidence=round(confidence, 2))
    return region
