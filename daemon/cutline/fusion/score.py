"""Step 3: how likely someone who describes the picture is to name each entity.

To add a clue, write its function, give it a prior in `models/fit_terms.py`, and run that.
"""

from math import exp, sqrt
from typing import NamedTuple

from cutline.clues import Clues, log_odds
from cutline.fusion.evidence import Entity, Pixels
from cutline.records import Evidence

_RULED_OUT = 0.05


class Case(NamedTuple):
    entity: Entity
    pixels: Pixels | None

    def salience(self, *sources: Evidence) -> float:
        return max((m.salience for m in self.entity.mentions if m.source in sources), default=0)


CLUES = Clues[Case]()


def score(entity: Entity, pixels: Pixels | None, weights: dict[str, float]) -> float:
    return 1 / (1 + exp(-log_odds(CLUES.measure(Case(entity, pixels)), weights)))


@CLUES.add()
def in_caption_or_alt(case: Case) -> float:
    return case.salience("caption", "alt", "embedded")


@CLUES.add()
def in_link_or_file_name(case: Case) -> float:
    return case.salience("link", "filename")


@CLUES.add()
def in_text_nearby(case: Case) -> float:
    return max(case.salience("mention"), case.salience("context", "title") / 2)


@CLUES.add()
def in_image_text(case: Case) -> float:
    return case.salience("ocr")


@CLUES.add()
def topical(case: Case) -> float:
    return any(mention.is_topical for mention in case.entity.mentions)


@CLUES.add()
def stressed(case: Case) -> float:
    return any(mention.is_stressed for mention in case.entity.mentions)


@CLUES.add()
def idea(case: Case) -> float:
    return case.entity.facet == "abstract"


@CLUES.add()
def seen(case: Case) -> float:
    return (case.entity.presence or 0) * case.entity.is_seen


@CLUES.add()
def seen_and_authored(case: Case) -> float:
    """The two say the same thing, so they count for less than their sum."""
    return seen(case) * in_caption_or_alt(case)


@CLUES.add()
def not_seen(case: Case) -> float:
    is_sought = case.pixels is not None and case.pixels.has_objects and not case.entity.is_name
    return is_sought and case.entity.facet == "object" and not case.entity.is_seen


@CLUES.add()
def ruled_out(case: Case) -> float:
    return case.entity.presence is not None and case.entity.presence < _RULED_OUT


@CLUES.add()
def prominent(case: Case) -> float:
    return sqrt(case.entity.prominence)


@CLUES.add()
def subject(case: Case) -> float:
    return bool(case.pixels and any(case.pixels.regions[n].subject for n in case.entity.regions))


@CLUES.add()
def large(case: Case) -> float:
    return sqrt(sum(case.pixels.areas[n] for n in case.entity.regions)) if case.pixels else 0


@CLUES.add()
def stuff(case: Case) -> float:
    return any(tag.label.kind == "stuff" for tag in case.entity.tags)


@CLUES.add()
def broad(case: Case) -> float:
    return any(tag.is_broad for tag in case.entity.tags) and not case.entity.authored


@CLUES.add()
def human(case: Case) -> float:
    return case.entity.is_human and case.entity.is_seen
