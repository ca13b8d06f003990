"""Sorting hits under topics, and the filters that would tell them apart."""

from collections import Counter, defaultdict

from cutline.language.english import English
from cutline.language.inflection import is_countable, plural
from cutline.library.entries import Group, Sighting
from cutline.library.features import name_of_kind, stem, words_in
from cutline.records import Description, Term
from cutline.render.locale import TOPICS, say
from cutline.urls import site_of_source

_MOST_GROUPS, _MOST_VALUES = 8, 6
_EACH_STEP_UP, _IF_ASKED = 0.9, 0.1
_BACKDROPS = {"woody_plant.n.01", "grass.n.01", "sky.n.01", "barrier.n.01", "way.n.06", "wall.n.01"}


def group(descriptions: list[Description], query: str, language: English) -> list[Group]:
    """Each round takes the topic that weighs most among the hits that are left."""
    asked = set(map(stem, words_in(query)))
    topics = [_topics_of(description, asked, language) for description in descriptions]
    left, groups = list(range(len(topics))), list[Group]()
    while left and len(groups) < _MOST_GROUPS:
        totals: defaultdict[str, float] = defaultdict(float)
        members: defaultdict[str, list[int]] = defaultdict(list)
        for hit in left:
            for topic, weight in topics[hit].items():
                totals[topic] += weight
                members[topic].append(hit)
        # The first group should not hold every hit, unless there is no other topic.
        dividing = [
            t
            for t in totals
            if groups or 1 < len(members[t]) < len(left) or len(left) == 2 > len(members[t])
        ]
        if (best := max(dividing or totals, key=totals.__getitem__, default=None)) is None:
            break
        groups.append(Group(best, members[best]))
        left = [hit for hit in left if hit not in members[best]]
    groups += [Group(say("other_pictures"), left)] if left else []
    return sorted(groups, key=lambda found: found.hits[0])


def _topics_of(description: Description, asked: set[str], language: English) -> dict[str, float]:
    topics: dict[str, float] = {}
    if description.type not in (None, "photo", "blank"):
        topics[plural(str(description.type)) if description.type != "text" else "text"] = 0.6
    things = _in_front(description.facets.object, asked, language)
    for facet, terms in (("object", things), ("scene", description.facets.scene)):
        for term in terms:
            # The page's word may be meant in another sense than the one chosen for it.
            weight = term.weight * (1 if "pixels" in term.evidence else 0.4)
            is_asked = set(map(stem, words_in(term.label))) <= asked
            if not is_asked:
                is_thing = facet == "object" and not term.specific and is_countable(term.label)
                topics[plural(term.label) if is_thing else term.label] = 0.8 * weight
            if is_asked and "pixels" not in term.evidence:
                continue
            kinds = _kinds(term, language)
            for step, name in enumerate(n for kind, n in TOPICS.items() if kind in kinds):
                topics[name] = max(topics.get(name, 0), weight * _EACH_STEP_UP**step)
    # A topic that repeats the query, like "animals" for "animal", is a last resort.
    return {
        topic: weight * (_IF_ASKED if set(map(stem, words_in(topic))) <= asked else 1)
        for topic, weight in topics.items()
    }


def _kinds(term: Term, language: English) -> frozenset[str]:
    return language.sense(term.sense).ancestors if term.sense else frozenset()


def _in_front(terms: list[Term], asked: set[str], language: English) -> list[Term]:
    """The things that were asked for, or else all but the backdrop."""
    kinds = [(term, _kinds(term, language)) for term in terms]
    sought = [
        term
        for term, own in kinds
        if ("pixels" in term.evidence or stem(term.label) not in asked)
        and any(stem(name_of_kind(kind)) in asked for kind in own)
    ]
    return sought or [term for term, own in kinds if not own & _BACKDROPS] or terms


def filters_for(sightings: list[Sighting]) -> dict[str, list[str]]:
    counts = {name: Counter[str]() for name in ("type", "object", "scene", "site")}
    for sighting in sightings:
        facets = sighting.description.facets
        counts["type"][sighting.description.type or ""] += 1
        counts["object"].update(term.label for term in facets.object[:4])
        counts["scene"].update(term.label for term in facets.scene[:2])
        counts["site"][site_of_source(sighting.source)] += 1
    values = {
        n: [v for v, _ in c.most_common(_MOST_VALUES) if v and '"' not in v]
        for n, c in counts.items()
    }
    return {name: found for name, found in values.items() if found}
