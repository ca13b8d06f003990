"""The page's words about one image, as weighted terms."""

from dataclasses import dataclass, field

from cutline.language.lexicon import Lexicon
from cutline.language.phrases import Phrase
from cutline.language.reader import Noun, Reading
from cutline.records import Evidence, FacetName, Term

SOURCE_WEIGHTS: dict[Evidence, float] = {
    "caption": 0.8,
    "alt": 0.75,
    "link": 0.5,
    "filename": 0.45,
    "mention": 0.4,
    "context": 0.25,
    "title": 0.2,
}
_ABOUT_THE_IMAGE = frozenset(["caption", "alt", "link"])
_EACH_STEP_AWAY = 0.8
_IF_TOPICAL = 1.2
_IF_STRESSED = 1.15
_MOST_ATTRIBUTES = 4


@dataclass(eq=False)
class Claim:
    """A term while its evidence is being gathered."""

    term: Term
    facet: FacetName
    senses: list[str] = field(default_factory=list)
    is_topical: bool = False
    names_person: bool = False

    @property
    def is_authored(self) -> bool:
        """Whether it comes from text that was written about this very image."""
        return not _ABOUT_THE_IMAGE.isdisjoint(self.term.evidence)

    def strengthen(self, weight: float, evidence: Evidence) -> None:
        """Further evidence closes part of the distance to 1."""
        self.term.weight += (1 - self.term.weight) * weight
        if evidence not in self.term.evidence:
            self.term.evidence.append(evidence)


def gather_claims(
    readings: list[tuple[Evidence, Reading]],
    topic: frozenset[str],
    stressed: set[str],
    lexicon: Lexicon,
) -> dict[Phrase, Claim]:
    """Each noun's claim. Nouns for one thing share a claim, named by the most telling text."""
    claims: dict[Phrase, Claim] = {}
    distinct: list[Claim] = []
    nearness = 1.0
    for evidence, reading in readings:
        earlier = list(distinct)
        for noun in reading.nouns:
            is_topical = any(
                word.removesuffix("s") in topic for word in noun.phrase.label.lower().split()
            )
            weight = _weight(noun, evidence, is_topical) * (
                nearness if evidence == "context" else 1
            )
            if noun.phrase.label.lower().split()[-1] in stressed:
                weight *= _IF_STRESSED
            claim = next((c for c in distinct if _is_same(c, noun)), None)
            claim = claim or next((c for c in earlier if _is_akin(c, noun, lexicon)), None)
            if claim is None:
                claim = new_claim(noun, is_topical)
                distinct.append(claim)
            is_first_of_source = evidence not in claim.term.evidence
            # An alt that copies the caption is no second witness.
            claim.strengthen(weight * (0.3 if claim.term.evidence else 1), evidence)
            if evidence in _ABOUT_THE_IMAGE and is_first_of_source:
                attributes = dict.fromkeys([*claim.term.attributes, *noun.phrase.attributes])
                label = claim.term.label.lower().split()
                claim.term.attributes = [a for a in attributes if a not in label][:_MOST_ATTRIBUTES]
                claim.term.count = claim.term.count or noun.phrase.count
            claims[noun.phrase] = claim
        nearness *= _EACH_STEP_AWAY if evidence == "context" else 1
    return claims


def _weight(noun: Noun, evidence: Evidence, is_topical: bool) -> float:
    # What a picture is about need not be visible, so its place in the sentence counts for less.
    shown = noun.phrase.shown
    salience = 0.7 * shown**0.7 if noun.facet == "abstract" else shown
    return min(SOURCE_WEIGHTS[evidence] * salience * (_IF_TOPICAL if is_topical else 1), 0.85)


def new_claim(noun: Noun, is_topical: bool = False) -> Claim:
    phrase = noun.phrase
    term = Term(
        label=phrase.label,
        weight=0.0,
        specific=phrase.name_kind is not None,
        sense=noun.senses[0] if noun.senses else None,
        evidence=[],
    )
    return Claim(term, noun.facet, noun.senses, is_topical, phrase.name_kind == "PERSON")


def _is_same(claim: Claim, noun: Noun) -> bool:
    ours, theirs = claim.term.label.lower(), noun.phrase.label.lower()
    if claim.term.specific:
        return f" {ours}".endswith(f" {theirs}")  # "Merkel" after "Angela Merkel".
    return ours.removesuffix("s") == theirs.removesuffix("s") or (
        noun.senses[:1] == [claim.term.sense] and ours.count(" ") == theirs.count(" ") == 0
    )


def _is_akin(claim: Claim, noun: Noun, lexicon: Lexicon) -> bool:
    """Whether another text calls the same thing by a broader or narrower word."""
    ours = claim.term.sense
    if ours is None or not noun.senses or not claim.facet == noun.facet == "object":
        return False
    return lexicon.are_close_kinds(ours, noun.senses[0])
