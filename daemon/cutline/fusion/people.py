"""The boxes of people, which all words for them share: the detector tells no chef from a waiter."""

from dataclasses import replace
from itertools import pairwise

import msgspec

from cutline.fusion.evidence import Entity, ImageEvidence
from cutline.records import PEOPLE, PERSON, DetectedObject


def with_people(entities: list[Entity], evidence: ImageEvidence) -> list[Entity]:
    """The boxes go to the first word for people that the pixels bear out."""
    first = next((n for n, e in enumerate(entities) if e.is_seen and e.is_human), None)
    if first is None or not (boxes := evidence.pixels and evidence.pixels.people):
        return entities
    label = entities[first].label
    if label in (PERSON, PEOPLE):
        label = PEOPLE if boxes.are_several else label
    else:  # Of several people, only some may be nurses.
        boxes = replace(boxes.named(label) if len(boxes.candidates) == 1 else boxes, count=None)
    boxes = replace(boxes, credible=()) if named_people(evidence) else boxes
    people = replace(entities[first], label=label, boxes=boxes)
    return [*entities[:first], people, *entities[first + 1 :]]


def named_people(evidence: ImageEvidence) -> list[DetectedObject]:
    """The caption's names go to the boxes only if there are as many, and they stand in one row."""
    names, people = evidence.names_from_left, evidence.pixels and evidence.pixels.people
    row = sorted(people.candidates if people else (), key=lambda person: person.middle(0))
    if len(row) != len(names) or not all(_is_beside(*pair) for pair in pairwise(row)):
        return []
    return [msgspec.structs.replace(p, label=name) for name, p in zip(names, row, strict=True)]


def _is_beside(left: DetectedObject, right: DetectedObject) -> bool:
    is_apart = right.middle(0) - left.middle(0) > 0.4 * min(left.box[2], right.box[2])
    return is_apart and left.overlap(right, 1) > 0.5
