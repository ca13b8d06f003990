"""Finding the page's nouns in the pixels."""

from msgspec.structs import replace

from cutline.fusion.wording import Claim, new_claim
from cutline.language.lexicon import Lexicon
from cutline.language.reader import Noun
from cutline.records import Region, Term
from cutline.vision.labelling import Verdict
from cutline.vision.naming import Tag
from cutline.vision.probing import Finding, Prober
from cutline.vision.sight import Sight
from cutline.vision.vocabulary import Vocabulary

# The pixels need only confirm what the author says, but must all but prove a word from nearby text.
_CONFIRMS_AUTHOR, _CONFIRMS_CONTEXT = 0.3, 0.65
# For a word of the model's sentence. The chances of rare things err far on the low side.
_CONFIRMS_EVERYDAY, _CONFIRMS_RARE = 0.3, 0.12
_FITS = 0.0
_IN_FOCUS = 0.5
_NOBODY = 0.25
_UNSEEN, _IF_UNSEEN = 0.05, 0.7
_PIXELS_ALONE = 0.7
_SENSES_TRIED = 4
_PEOPLE = ("person.n.01", "people.n.01")


def pixel_claim(tag: Tag, regions: list[Region]) -> Claim:
    """A label that only the pixels give. It weighs more the more of the picture it is."""
    own = [n for n, region in enumerate(regions) if region.label == tag.label.name]
    prominence = 1 if any(regions[n].subject for n in own) else 0.85 if own else 0.7
    if tag.label.kind == "stuff":
        prominence *= 0.8
    weight = _PIXELS_ALONE * tag.confidence * prominence
    term = Term(
        label=tag.label.name, weight=weight, sense=tag.label.sense, evidence=["pixels"], regions=own
    )
    return Claim(term, "scene" if tag.label.kind == "scene" else "object")


class Grounder:
    def __init__(self, vocabulary: Vocabulary, prober: Prober, lexicon: Lexicon) -> None:
        self._vocabulary = vocabulary
        self._prober = prober
        self._lexicon = lexicon
        self._by_name = {
            label.name.lower().replace(" ", ""): n
            for n, label in enumerate(vocabulary.labels)
            if label.said
        }
        # "Stop sign" has the sense of any sign. The general labels come first in the vocabulary.
        self._by_sense = {
            label.sense: n
            for n, label in reversed(list(enumerate(vocabulary.labels)))
            if label.sense
        }

    def ground(
        self, claims: list[Claim], sight: Sight, verdict: Verdict
    ) -> tuple[list[Region], list[Tag]]:
        """Strengthen the claims that the pixels bear out.

        Returns the regions, some named anew by the page, and the tags that no claim accounts for.
        """
        regions, unclaimed = list(sight.regions), list(sight.tags)
        # Embedding a new noun takes a third as long as the image did, so only the first gets that,
        # unless the image is being looked at closely.
        may_embed = True
        for claim in sorted(claims, key=lambda c: -c.term.weight):
            if claim.names_person and not self.shows_people(sight):
                claim.facet = "abstract"  # The painter or the photographer.
            if not self._may_be_seen(claim):
                continue
            finding = self._in_vocabulary(claim, sight, verdict)
            is_thing = claim.facet == "object" and not self.is_person(claim.term)
            if finding is None and may_embed and is_thing and claim.term.weight >= _IN_FOCUS:
                finding = self._prober.novel(sight, verdict, claim.term.label)
                may_embed = sight.proposals is not None
            related = [tag for tag in sight.tags if self._accounts_for(claim, tag, finding)]
            presence = max(
                [finding.presence if finding else 0, *(tag.confidence for tag in related)]
            )
            if presence < (_CONFIRMS_AUTHOR if claim.is_authored else _CONFIRMS_CONTEXT):
                if finding and is_thing and presence < _UNSEEN:
                    claim.term.weight *= _IF_UNSEEN
                continue
            claim.term.weight = max(claim.term.weight, 0.5)
            claim.strengthen(0.3 + 0.55 * presence, "pixels")
            unclaimed = [tag for tag in unclaimed if tag not in related]
            self._place(
                claim, related, finding.regions if finding and is_thing else [], regions, presence
            )
        return regions, unclaimed + self._companions(claims, sight, verdict)

    def bears_out(self, noun: Noun, sight: Sight) -> bool:
        """Whether the pixels give any reason to believe a noun that another model has said."""
        claim, verdict = new_claim(noun), sight.verdict
        if verdict is None or self.is_person(claim.term):
            return self.shows_people(sight)
        if any(self._lexicon.is_kind_of(sense, "body_part.n.01") for sense in claim.senses[:2]):
            return True  # Whose it is has been checked.
        finding = self._in_vocabulary(claim, sight, verdict)
        if claim.facet not in ("object", "scene"):
            return True
        if claim.facet == "scene" or not self.is_thing(claim.term):
            # A setting loses to any thing in front of it, so it has no rivals to beat.
            fits = self._prober.likeness(sight, f"a photo of a {noun.phrase.label}") >= _FITS
            return fits or bool(finding and finding.presence >= _CONFIRMS_AUTHOR)
        if finding and (finding.is_everyday and " " not in noun.phrase.label):
            return finding.presence >= _CONFIRMS_EVERYDAY
        # An "astronaut suit" is no suit.
        own = self._prober.novel(sight, verdict, noun.phrase.label).presence
        least = _CONFIRMS_EVERYDAY if finding and finding.is_everyday else _CONFIRMS_RARE
        return max(own, finding.presence if finding else 0) >= least

    def shows_people(self, sight: Sight) -> bool:
        verdict = sight.verdict
        return verdict is not None and bool(verdict.presence[self._by_name["person"]] >= _NOBODY)

    def is_thing(self, term: Term) -> bool:
        """Whether it has a shape of its own, as grass has not."""
        label = self._by_name.get(term.label.lower().replace(" ", ""))
        label = self._by_sense.get(term.sense or "") if label is None else label
        return label is None or self._vocabulary.labels[label].kind == "thing"

    def is_same(self, term: Term, noun: Noun) -> bool:
        """Whether a term that was seen, or that the author gave, is this noun or a kind of it."""
        is_kind = noun.senses and self._lexicon.is_kind_of(
            term.sense or noun.senses[0], noun.senses[0]
        )
        return term.label.lower() == noun.phrase.label.lower() or bool(term.sense and is_kind)

    def singular(self, term: Term) -> str:
        return (self._lexicon.base(term.label, "n") or term.label).replace("_", " ")

    def _companions(self, claims: list[Claim], sight: Sight, verdict: Verdict) -> list[Tag]:
        """Weak labels are kept only where they fit what the author says and the pixels bear out."""
        trusted = [
            c
            for c in claims
            if c.is_authored and ("pixels" in c.term.evidence or c.facet == "scene")
        ]
        known = (self._by_sense.get(claim.term.sense or "") for claim in trusted)
        nouns = [self._vocabulary.labels[n].name for n in known if n is not None]
        said = [c.term.sense for c in claims if "pixels" in c.term.evidence] + [
            t.label.sense for t in sight.tags
        ]
        kept: list[Tag] = []
        for tag in sorted(
            self._prober.companions(verdict, nouns) if nouns else [], key=lambda t: -t.confidence
        ):
            if not any(self._are_kinds(tag.label.sense, sense) for sense in said):
                kept.append(tag)
                said.append(tag.label.sense)
        return kept

    def _are_kinds(self, first: str | None, second: str | None) -> bool:
        is_kind_of = self._lexicon.is_kind_of
        return bool(first and second and (is_kind_of(first, second) or is_kind_of(second, first)))

    def _may_be_seen(self, claim: Claim) -> bool:
        if claim.term.specific or not claim.senses:
            return False
        if claim.is_authored:
            return True
        # A lamp in the picture does not prove the "desk lamp" of a paragraph nearby.
        is_whole_word = (
            " " not in claim.term.label or self._lexicon.base(claim.term.label, "n") is not None
        )
        return claim.facet != "abstract" and (
            is_whole_word or claim.term.label.lower().replace(" ", "") in self._by_name
        )

    def _place(
        self,
        claim: Claim,
        related: list[Tag],
        alike: list[int],
        regions: list[Region],
        presence: float,
    ) -> None:
        """Tie a claim to its regions, and lend its word to those that lack as good a one."""
        ours = claim.term.sense or ""
        broader = {
            tag.label.name
            for tag in related
            if tag.label.sense != ours
            and self._lexicon.is_kind_of(ours, tag.label.sense or "")
            and not self.is_person(claim.term)
        }
        names = {tag.label.name for tag in related}
        for number, region in enumerate(regions):
            if region.label in broader or (region.label is None and number in alike):
                confidence = min(region.confidence or 0.5, presence)
                regions[number] = replace(
                    region, label=claim.term.label, confidence=round(confidence, 2)
                )
                claim.term.regions.append(number)
            elif region.label in names:
                claim.term.regions.append(number)

    def _in_vocabulary(self, claim: Claim, sight: Sight, verdict: Verdict) -> Finding | None:
        """Where a word's senses look different, as a crane's do, the pixels choose among them."""
        labels, word = self._vocabulary.labels, claim.term.label.lower().replace(" ", "")
        options = [
            self._by_sense[sense]
            for sense in claim.senses[:_SENSES_TRIED]
            if sense in self._by_sense
        ]
        if word in self._by_name:
            options.append(self._by_name[word])
        if not options:
            return None
        best = max(options, key=lambda n: verdict.presence[n])
        if verdict.presence[best] < _CONFIRMS_AUTHOR:
            if claim.term.sense not in self._by_sense:
                return None
            best = self._by_sense[claim.term.sense]
        claim.term.sense = labels[best].sense
        claim.facet = "scene" if labels[best].kind == "scene" else "object"
        return self._prober.known(sight, verdict, best)

    def _accounts_for(self, claim: Claim, tag: Tag, finding: Finding | None) -> bool:
        ours, theirs = claim.term.sense, tag.label.sense
        if ours is None or theirs is None:
            return False
        is_in_focus = claim.is_authored and claim.term.weight >= _IN_FOCUS
        if self.is_person(claim.term):
            return theirs in _PEOPLE and is_in_focus
        if self._lexicon.is_kind_of(theirs, ours):
            return self._lexicon.are_close_kinds(theirs, ours) or ours in self._by_sense
        # A tag for "bird" confirms "heron" only if the pixels do not speak against a heron.
        is_plausible = (
            finding.presence >= 0.03 if finding else self._lexicon.are_close_kinds(ours, theirs)
        )
        return is_in_focus and is_plausible and self._lexicon.is_kind_of(ours, theirs)

    def is_person(self, term: Term) -> bool:
        sense = term.sense
        return sense is not None and any(
            self._lexicon.is_kind_of(sense, kind) for kind in (*_PEOPLE, "crowd.n.01")
        )
