"""Putting the claims that hold into the five facets."""

from msgspec.structs import replace

from cutline.fusion.wording import SOURCE_WEIGHTS, Claim
from cutline.language.phrases import Phrase
from cutline.language.reader import Reading
from cutline.records import Evidence, Facets, Region, Relation, Term
from cutline.vision.sight import Sight

_MOST = {"object": 12, "scene": 5, "perceptual": 6, "abstract": 5}
_MOST_RELATIONS = 8
_LEAST_SHOWN = 0.39
_LEAST_WEIGHT = 0.15
_LEAST_IDEA_WEIGHT = 0.29
# A thing that the author names in passing, and that a photo does not bear out, is background.
_LEAST_UNSEEN_WEIGHT = 0.34


def fill_facets(claims: list[Claim], sight: Sight | None) -> Facets:
    facets = Facets()
    has_authored = any(claim.is_authored for claim in claims)
    for claim in sorted(claims, key=lambda c: -c.term.weight):
        if sight and sight.verdict is None and sight.type != "blank" and claim.is_authored:
            # A chart is about what its caption names, and shows none of it.
            claim.facet = "abstract"
        if _holds(claim, sight, has_authored):
            claim.term.weight = round(claim.term.weight, 2)
            getattr(facets, claim.facet).append(claim.term)
    for word, weight in sight.qualities if sight else ():
        facets.perceptual.append(Term(label=word, weight=weight, evidence=["pixels"]))
    facets.perceptual.sort(key=lambda term: -term.weight)
    for name, most in _MOST.items():
        del getattr(facets, name)[most:]
    return facets


def _holds(claim: Claim, sight: Sight | None, has_authored: bool) -> bool:
    term = claim.term
    if "pixels" in term.evidence:
        return True
    if term.weight < _LEAST_WEIGHT:
        return False
    if claim.is_authored:
        if claim.facet == "abstract":
            return term.weight >= _LEAST_IDEA_WEIGHT
        was_sought = sight is not None and sight.verdict is not None and claim.facet == "object"
        return not was_sought or term.weight >= _LEAST_UNSEEN_WEIGHT
    if claim.facet == "abstract":
        # The page's topic, and not just a word that it happens to use often.
        is_topic = claim.is_topical and ("title" in term.evidence or len(term.evidence) > 1)
        return is_topic and not term.specific
    # Without pixels or better words, a file name is the best evidence left.
    return sight is None and not has_authored and "filename" in term.evidence and not term.specific


def stated_relations(
    readings: list[tuple[Evidence, Reading]], claims: dict[Phrase, Claim], facets: Facets
) -> list[Relation]:
    """The relations that the author states between things that are in the facets."""
    kept = {id(term) for term in (*facets.object, *facets.scene, *facets.abstract)}
    found: dict[tuple[str, str, str], Relation] = {}
    for evidence, reading in readings:
        for link in reading.links if evidence in ("caption", "alt", "mention") else ():
            doer, other = claims[link.subject], claims[link.object]
            is_concrete = doer.facet != "abstract" and (other.facet != "abstract" or link.is_action)
            is_in_view = min(link.subject.shown, link.object.shown) >= _LEAST_SHOWN
            if (
                is_concrete
                and is_in_view
                and {id(doer.term), id(other.term)} <= kept
                and (doer is not other or link.is_action)
            ):
                key = (doer.term.label, link.predicate, other.term.label)
                weight = SOURCE_WEIGHTS[evidence] * (link.subject.shown + link.object.shown) / 2
                relation = found.setdefault(key, Relation(*key, round(weight, 2), []))
                if evidence not in relation.evidence:
                    relation.evidence.append(evidence)
    return list(found.values())


def all_relations(
    stated: list[Relation], sight: Sight | None, regions: list[Region], facets: Facets
) -> list[Relation]:
    """The stated relations, and those seen between regions, named as the facets name them."""
    names = {n: term.label for term in reversed(facets.object + facets.scene) for n in term.regions}
    found = list(stated)
    for subject, predicate, other in sight.relations if sight else ():
        if subject not in names or other not in names or names[subject] == names[other]:
            continue
        same = [r for r in stated if {r.subject, r.object} == {names[subject], names[other]}]
        for relation in same:
            if relation.subject == names[subject] and relation.predicate.split()[-1] == predicate:
                relation.evidence.append("pixels")
                relation.weight = round((1 + relation.weight) / 2, 2)
        if not same:
            weight = 0.6 * min(regions[subject].confidence, regions[other].confidence)
            found.append(
                Relation(names[subject], predicate, names[other], round(weight, 2), ["pixels"])
            )
    return sorted(found, key=lambda relation: -relation.weight)[:_MOST_RELATIONS]


def with_relations(facets: Facets, seen: list[Relation]) -> Facets:
    """What the sentence says of two things is more than where their boxes lie."""
    pairs = [{relation.subject, relation.object} for relation in seen]
    kept = [
        relation
        for relation in facets.relation
        if relation.evidence != ["pixels"] or {relation.subject, relation.object} not in pairs
    ]
    stated = {(relation.subject, relation.predicate, relation.object) for relation in kept}
    new = {(r.subject, r.predicate, r.object): r for r in seen}
    kept += [relation for key, relation in new.items() if key not in stated]
    return replace(facets, relation=sorted(kept, key=lambda relation: -relation.weight))
