"""Relations from the author, the sentence, the regions and the boxes, merged in one list."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations, islice

from cutline.fusion.evidence import Entity, ImageEvidence, Pixels, Scored
from cutline.language.parse import Noun, Parse
from cutline.records import DetectedObject, Evidence, Relation

End = int | str
"""An entity's position, or the word for something that is none."""
OwnedBox = tuple[End, DetectedObject]
Statement = tuple[End, str, End, float, Evidence]

_MOST, _MOST_OF_BOXES = 8, 3
_LEAST_SHOWN = 0.39
_OF_SENTENCE, _OF_REGIONS, _OF_BOXES = 0.5, 0.6, 0.5
# Two boxes lie side by side, or one above the other, if they overlap by less than this share.
_APART = 0.15


def relations_of(kept: Scored, boxes: list[OwnedBox], evidence: ImageEvidence) -> list[Relation]:
    """Where two things lie is said only if nothing more is known of them."""
    entities, pixels = [entity for _, entity in kept], evidence.pixels
    worded = [*_stated(kept, evidence), *_in_sentence(entities, evidence.sentence or Parse())]
    placed = [*_of_regions(entities, pixels), *islice(_of_boxes(boxes), _MOST_OF_BOXES)]
    found: dict[tuple[End, str, End], tuple[float, dict[Evidence, None]]] = {}
    for number, (subject, predicate, other, weight, source) in enumerate(worded + placed):
        related = [key for key in found if {key[0], key[2]} == {subject, other}]
        # "On" confirms "sit on".
        same = [k for k in related if k[0] == subject and f" {k[1]}".endswith(f" {predicate}")]
        if same:
            before, sources = found[same[0]]
            is_confirmed = source == "pixels" and source not in sources
            found[same[0]] = (1 + before) / 2 if is_confirmed else before, sources | {source: None}
        elif number < len(worded) or not related:
            found[subject, predicate, other] = weight, {source: None}

    def label(end: End) -> str:
        return end if isinstance(end, str) else entities[end].label

    relations = (
        Relation(label(subject), predicate, label(other), round(weight, 2), list(sources))
        for (subject, predicate, other), (weight, sources) in found.items()
    )
    return sorted(relations, key=lambda relation: -relation.weight)[:_MOST]


def _stated(kept: Scored, evidence: ImageEvidence) -> Iterator[Statement]:
    owners = {place: number for number, (_, entity) in enumerate(kept) for place in entity.places}
    for link in evidence.links:
        if link.subject in owners and link.object in owners:
            subject, other = owners[link.subject], owners[link.object]
            (first_weight, first), (second_weight, second) = kept[subject], kept[other]
            ends = evidence.mentions[link.subject], evidence.mentions[link.object]
            is_shown = first.facet != "abstract" and all(e.salience >= _LEAST_SHOWN for e in ends)
            if is_shown and (link.is_action or (second.facet != "abstract" and subject != other)):
                weight = (first_weight + second_weight) / 2
                yield subject, link.predicate, other, weight, ends[0].source


def _in_sentence(entities: list[Entity], sentence: Parse) -> Iterator[Statement]:
    def end(noun: Noun) -> End:
        # The pixels show a city, and never that it is Jerusalem.
        shown = ((n, e) for n, e in enumerate(entities) if e.facet != "abstract" and not e.is_name)
        return next((n for n, entity in shown if entity.is_called(noun)), noun.label)

    for link in sentence.links:
        subject, other = end(sentence.nouns[link.subject]), end(sentence.nouns[link.object])
        if subject != other:
            yield subject, link.predicate, other, _OF_SENTENCE, "pixels"


def _of_regions(entities: list[Entity], pixels: Pixels | None) -> Iterator[Statement]:
    owners = {region: n for n, entity in [*enumerate(entities)][::-1] for region in entity.regions}
    for subject, predicate, other in pixels.contacts if pixels else ():
        if pixels and {subject, other} <= owners.keys() and owners[subject] != owners[other]:
            weight = _OF_REGIONS * min(pixels.regions[n].confidence for n in (subject, other))
            yield owners[subject], predicate, owners[other], weight, "pixels"


def _of_boxes(boxes: list[OwnedBox]) -> Iterator[Statement]:
    """Between things that there is one of."""
    counts = Counter(end for end, _ in boxes)
    for pair in combinations([box for box in boxes if counts[box[0]] == 1], 2):
        (first, one), (second, other) = pair
        across, down = one.overlap(other, 0), one.overlap(other, 1)
        if across < _APART < down or (down < _APART and across > 0.5):
            axis = int(down < _APART)
            if one.middle(axis) > other.middle(axis):
                first, second = second, first
            weight = _OF_BOXES * min(one.confidence, other.confidence)
            yield first, ("left of", "above")[axis], second, weight, "pixels"
