"""Step 5: which of the entities the picture is of."""

from dataclasses import replace

from cutline.fusion.evidence import Entity, ImageEvidence, Pixels, Scored
from cutline.fusion.people import named_people
from cutline.records import PEOPLE

_MOST = 2
_PROMINENT, _PROMINENT_IF_CLASS = 0.25, 0.6
_LARGE = 0.12
_SURE_OF_SCENE = 0.7
_SUBJECT_OF_CAPTION = 0.9


def with_subjects(kept: Scored, evidence: ImageEvidence) -> Scored:
    """Where nothing stands out, nothing is marked: what is left over is not the picture."""
    if not (pixels := evidence.pixels):
        return kept
    seen = [entity for _, entity in kept if entity.is_seen]
    things = [e for e in seen if e.facet == "object" and _stands_out(e, pixels)]
    people = [entity for entity in things if entity.is_human][:1]
    # What people wear or hold is told after them, and a class only for want of anything better.
    others = [e for e in things if not (e.is_human or (people and _is_worn(e)))]
    chosen = (people + [entity for entity in others if not entity.is_broad] or others)[:_MOST]
    chosen = chosen or [entity for entity in seen if entity.is_human][:1]
    places = [e for e in seen if e.facet == "scene" and (e.presence or 0) >= _SURE_OF_SCENE]
    chosen = (chosen or places[:1]) + _named(people, [entity for _, entity in kept], evidence)
    return [(x, replace(e, is_main=any(e is one for one in chosen))) for x, e in kept]


def _stands_out(entity: Entity, pixels: Pixels) -> bool:
    if entity.is_broad and not entity.is_human:
        return entity.prominence >= _PROMINENT_IF_CLASS
    is_central = any(
        pixels.regions[n].subject and pixels.areas[n] >= _LARGE for n in entity.regions
    )
    acts = any(tag.action for tag in entity.tags)
    is_large = entity.is_human and sum(pixels.areas[n] for n in entity.regions) >= _LARGE
    return entity.prominence >= _PROMINENT or is_central or acts or is_large


def _is_worn(entity: Entity) -> bool:
    kinds = "clothing.n.01", "footwear.n.02", "jewelry.n.01", "spectacles.n.01"
    return entity.sense is not None and entity.sense.is_a(*kinds)


def _named(people: list[Entity], entities: list[Entity], evidence: ImageEvidence) -> list[Entity]:
    """The page's names for the people shown, where it leaves no doubt who is who."""
    names = [e for e in entities if e.authored and e.authored[0].noun.name_kind == "PERSON"]
    if boxes := named_people(evidence):
        return [name for name in names if any(box.label.endswith(name.label) for box in boxes)]
    if len(names) != 1 or not people or not evidence.pixels or evidence.pixels.type != "photo":
        return []
    labels = {people[0].label, *(tag.label.name for tag in people[0].tags)}
    are_several = PEOPLE in labels or (
        evidence.pixels.people and evidence.pixels.people.are_several
    )
    is_subject = names[0].authored[0].salience >= _SUBJECT_OF_CAPTION
    return names if is_subject and not are_several else []
