"""The boxes of the entities that are kept, and which named person is in which."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from cutline.fusion.evidence import Entity, ImageEvidence
from cutline.records import PEOPLE, DetectedObject

OwnedBox = tuple[int | None, DetectedObject]
"""With the position of its entity, if it has one."""


def boxes_of(entities: Sequence[Entity], evidence: ImageEvidence) -> list[OwnedBox]:
    """The surest first."""
    found: list[OwnedBox] = []
    for person in (named := _named_people(evidence)):
        owners = (n for n, e in enumerate(entities) if e.is_name and person.label.endswith(e.label))
        found.append((next(owners, None), person))
    for place, entity in enumerate(entities):
        if entity.boxes and entity.facet == "object" and not (named and entity.is_human):
            # Of several people, only some may be what the page's word says.
            is_unsure = entity.label == PEOPLE or len(entity.boxes.candidates) > 1
            keeps_label = entity.is_human and is_unsure
            boxes = entity.boxes.credible
            found += [(place, b if keeps_label else replace(b, label=entity.label)) for b in boxes]
    return sorted(found, key=lambda owned: -owned[1].confidence)


def middle(thing: DetectedObject, axis: int) -> float:
    return thing.box[axis] + thing.box[axis + 2] / 2


def overlap(first: DetectedObject, second: DetectedObject, axis: int) -> float:
    """How much of the smaller box's extent the other shares."""
    sizes = first.box[axis + 2], second.box[axis + 2]
    shared = sum(sizes) / 2 - abs(middle(first, axis) - middle(second, axis))
    return min(shared / max(min(sizes), 1e-6), 1)


def _named_people(evidence: ImageEvidence) -> list[DetectedObject]:
    """The caption's names go to the boxes only if there are as many, and they stand in one row."""
    names, people = evidence.names_from_left, evidence.pixels and evidence.pixels.people
    row = sorted(people.candidates if people else (), key=lambda person: middle(person, 0))
    is_row = len(row) == len(names) and all(
        middle(right, 0) - middle(left, 0) > 0.4 * min(left.box[2], right.box[2])
        and overlap(left, right, 1) > 0.5
        for left, right in pairwise(row)
    )
    return [replace(p, label=name) for name, p in zip(names, row, strict=True)] if is_row else []
