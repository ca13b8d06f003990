"""Boxes for the things in the facets: where each is, how many there are, and who is who."""

from itertools import combinations, pairwise

import numpy as np

from cutline.fusion.english import is_countable
from cutline.fusion.grounding import Grounder
from cutline.language.lineup import names_from_left
from cutline.records import Description, DetectedObject, Relation, Term
from cutline.vision.detection import Detector, Instances
from cutline.vision.sight import Sight

_SURE_OF_COUNT = 0.65
_SURE_OF_SECOND = 0.15
_SURE_OF_BOX = 0.12
_MOST_RELATIONS = 3
# Two boxes lie side by side, or one above the other, if they overlap by less than this share.
_APART = 0.15


def add_boxes(
    description: Description,
    sight: Sight,
    detector: Detector,
    grounder: Grounder,
    *,
    may_rename: bool,
) -> None:
    if sight.proposals is None:
        return
    found: dict[str, tuple[Term, Instances]] = {}
    for term in description.facets.object:
        if "pixels" in term.evidence and grounder.is_thing(term):
            # The detector tells no chef from a waiter, so people share one set of boxes.
            noun = "person" if grounder.is_person(term) else grounder.singular(term)
            if noun not in found:
                found[noun] = term, detector.find(sight.proposals, noun)

    names = names_from_left(description.caption.text) if description.caption else []
    if names and grounder.shows_people(sight):
        description.objects = _named(names, detector.find(sight.proposals, "person"))
        if description.objects:
            found.pop("person", None)
    for noun, (term, instances) in found.items():
        several = len(instances.scores) > 1
        is_anyone = noun == "person" and (term.label in ("person", "people") or several)
        description.objects += _objects(noun if is_anyone else term.label, _credible(instances))
        # A count of people is no count of the "nurses" among them, and the author's count stands.
        may_count = noun != "person" or term.label in ("person", "people")
        if several and may_count and is_countable(term.label) and not term.count:
            term.count = len(instances.scores) if instances.completeness >= _SURE_OF_COUNT else None
            if (
                may_rename
                and term.label == "person"
                and (term.count or instances.scores[1] >= _SURE_OF_SECOND)
            ):
                _rename(description, term, "people")
    description.objects.sort(key=lambda thing: -thing.confidence)
    description.facets.relation += _relations(description)
    description.facets.relation.sort(key=lambda relation: -relation.weight)


def _credible(instances: Instances) -> Instances:
    """Weak boxes help to count, but most of them are wrong unless the count is sure."""
    if instances.completeness >= _SURE_OF_COUNT:
        return instances
    kept = instances.scores >= max(_SURE_OF_BOX, instances.scores.max(initial=0) / 2)
    return Instances(instances.corners[kept], instances.scores[kept], 0)


def _rename(description: Description, term: Term, label: str) -> None:
    for relation in description.facets.relation:
        relation.subject = label if relation.subject == term.label else relation.subject
        relation.object = label if relation.object == term.label else relation.object
    term.label = label


def _objects(label: str, instances: Instances) -> list[DetectedObject]:
    boxes = np.hstack(
        [instances.corners[:, :2], instances.corners[:, 2:] - instances.corners[:, :2]]
    )
    # The detector's own scores are far too modest: half of its boxes at 0.15 are right.
    odds = 5.7 * instances.scores / (1 - instances.scores + 1e-6)
    return [
        DetectedObject(label, round(float(chance), 2), tuple(box.astype(float).round(3).tolist()))
        for box, chance in zip(boxes, odds / (1 + odds), strict=True)
    ]


def _named(names: list[str], people: Instances) -> list[DetectedObject]:
    """The names go to the boxes only if there are as many, and they stand in one row."""
    row = sorted(_objects("", people), key=lambda person: _middle(person, 0))
    is_row = all(
        _middle(right, 0) - _middle(left, 0) > 0.4 * min(left.box[2], right.box[2])
        and _overlap(left, right, 1) > 0.5
        for left, right in pairwise(row)
    )
    if len(row) != len(names) or not is_row:
        return []
    return [DetectedObject(name, p.confidence, p.box) for name, p in zip(names, row, strict=True)]


def _relations(description: Description) -> list[Relation]:
    """Between things that there is one of, unless more is known of the two already."""
    labels = [thing.label for thing in description.objects]
    single = [thing for thing in description.objects if labels.count(thing.label) == 1]
    related = [{relation.subject, relation.object} for relation in description.facets.relation]
    found = []
    for pair in combinations(single, 2):
        across, down = _overlap(*pair, 0), _overlap(*pair, 1)
        axis = 0 if across < _APART < down else 1 if down < _APART and across > 0.5 else None
        if axis is not None and {thing.label for thing in pair} not in related:
            first, second = pair if _middle(pair[0], axis) < _middle(pair[1], axis) else pair[::-1]
            weight = round(0.5 * min(first.confidence, second.confidence), 2)
            predicate = ("left of", "above")[axis]
            found.append(Relation(first.label, predicate, second.label, weight, ["pixels"]))
    return found[:_MOST_RELATIONS]


def _middle(thing: DetectedObject, axis: int) -> float:
    return thing.box[axis] + thing.box[axis + 2] / 2


def _overlap(first: DetectedObject, second: DetectedObject, axis: int) -> float:
    """How much of the smaller box's extent the other shares."""
    sizes = first.box[axis + 2], second.box[axis + 2]
    shared = sum(sizes) / 2 - abs(_middle(first, axis) - _middle(second, axis))
    return min(shared / max(min(sizes), 1e-6), 1)
