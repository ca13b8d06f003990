"""From the scores of all labels to the tags that are given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from cutline.arrays import Floats, Integers
from cutline.runtime.siglip import SigLIP
from cutline.vision.scoring import LabelScorer, LabelScores, LabelWeights
from cutline.vision.vocabulary import Label, Vocabulary, embed_labels

_SURE = 0.8
# A broad class such as "furniture" sums the chance matches of all its kinds.
_SURE_OF_CLASS = 0.93
_SURE_OF_STUFF = 0.86
_SURE_OF_SCENE = 0.55
_SURE_OF_KIND = 0.8
_SURE_OF_REGION = 0.45
# A label from the user's own list is likelier to be there than any of thousands.
_SURE_IF_LISTED = 0.35
_SAME_MEANING = 0.955
_SURE_IF_SUPPORTED = 0.55
# The logarithm of how much likelier the topics of other things must make a doubtful one.
_SUPPORT = 0.2
_MOST_TAGS = 8


@dataclass(frozen=True)
class Tag:
    label: Label
    confidence: float
    prominence: float = 0.0
    """How likely it is what the whole picture is of."""
    is_broad: bool = False


class OpenTagger:
    """Tags from the shipped vocabulary, and none when unsure."""

    def __init__(self, siglip: SigLIP, weights: LabelWeights) -> None:
        self.vocabulary = Vocabulary.shipped()
        self.scorer = LabelScorer(siglip, self.vocabulary, weights)
        labels, is_broad = self.vocabulary.labels, self.vocabulary.is_broad
        kinds = np.array([label.kind if label.said else "unsaid" for label in labels])
        self._thresholds = np.select(
            [kinds == "unsaid", kinds == "scene", kinds == "stuff", is_broad],
            [np.inf, _SURE_OF_SCENE, _SURE_OF_STUFF, _SURE_OF_CLASS],
            _SURE,
        )
        is_thing = (kinds == "thing") & ~is_broad
        self.common_things = list(filter(self.scorer.is_common, np.flatnonzero(is_thing).tolist()))

    def worth_detecting(self, common: Collection[str]) -> dict[str, int]:
        """Those of the detector's common nouns that are labels, with their positions."""
        labels = enumerate(self.vocabulary.labels)
        return {label.name: n for n, label in labels if label.said and label.name in common}

    def tags(self, scores: LabelScores) -> list[Tag]:
        return [self._tag(scores, n, scores.presence.item(n)) for n in self._present(scores)]

    def segment_tags(self, scores: LabelScores) -> list[Tag | None]:
        present = [n for n in self._present(scores) if self.vocabulary.labels[n].kind != "scene"]
        if not present:
            return [None] * len(scores.segments)
        return [
            self._tag(scores, present[row.argmax()], float(row.max()))
            if row.max() >= _SURE_OF_REGION
            else None
            for row in np.stack([self.scorer.by_segment(scores, n) for n in present], axis=1)
        ]

    def supported_by(self, scores: LabelScores, senses: list[str]) -> list[Tag]:
        """The surest first."""
        names = [self.vocabulary.labels[n].name for n in self.vocabulary.positions("", senses)]
        doubtful = [n for n in self.common_things if scores.presence[n] >= _SURE_IF_SUPPORTED]
        if not (names and doubtful):
            return []
        no_beliefs = np.zeros_like(scores.presence)
        support = self.scorer.cooccurrence.topic_support(self.scorer.words, no_beliefs, names)
        tags = (self._tag(scores, n, scores.presence.item(n)) for n in doubtful)
        kept = (tag for tag, n in zip(tags, doubtful, strict=True) if support[n] >= _SUPPORT)
        return sorted(kept, key=lambda tag: -tag.confidence)

    def _tag(self, scores: LabelScores, position: int, confidence: float) -> Tag:
        label = self.vocabulary.labels[self.scorer.people.in_number(position, scores.whole)]
        is_broad = bool(self.vocabulary.is_broad[position])
        return Tag(label, confidence, scores.in_whole.item(position), is_broad)

    def _present(self, scores: LabelScores) -> list[int]:
        """The most specific labels that are sure: "dog", unless one breed stands out."""
        likely = np.flatnonzero(scores.presence >= self._thresholds).tolist()
        sure = [n for n in likely if self._stands_out(scores, n)]
        general = {int(above) for n in sure for above in self.vocabulary.lineage[n] if above != n}
        kept = set(sure) - general - self.scorer.people.implied_by(sure)
        return sorted(kept, key=lambda n: -scores.presence[n])[:_MOST_TAGS]

    def _stands_out(self, scores: LabelScores, label: int) -> bool:
        labels = self.vocabulary.labels
        parent = labels[label].parent
        # Broad classes hold many things that may be in one picture; narrow ones hold rivals.
        if parent is None or (labels[parent].parent is None and self.scorer.is_common(label)):
            return True
        return bool(scores.in_whole[label] >= _SURE_OF_KIND * scores.in_whole[parent])


class ListTagger:
    """Tags from the user's list, word for word, and gives every region its best."""

    def __init__(self, siglip: SigLIP, weights: LabelWeights, names: Sequence[str]) -> None:
        shipped = Vocabulary.shipped()
        self._embeddings: Floats = embed_labels(siglip, names)
        # The shipped labels stay as rivals, so that the best of a short list need not be present.
        similarity = self._embeddings @ shipped.embeddings.T
        nearest = similarity.argmax(axis=1)
        known = {label.name.lower(): n for n, label in enumerate(shipped.labels)}
        nearest = np.array(
            [
                known.get(name.lower(), position)
                for name, position in zip(names, nearest, strict=True)
            ]
        )
        is_new = (similarity.max(axis=1) < _SAME_MEANING) & [
            name.lower() not in known for name in names
        ]
        self._positions: Integers = np.where(
            is_new, len(shipped.labels) + np.cumsum(is_new) - 1, nearest
        )
        added = [Label(name) for name, new in zip(names, is_new, strict=True) if new]
        vocabulary = Vocabulary.of(
            shipped.labels + added, np.vstack([shipped.embeddings, self._embeddings[is_new]])
        )
        self.scorer = LabelScorer(siglip, vocabulary, weights, expected=self._positions[is_new])
        self._labels = [
            Label(name, None, vocabulary.labels[position].kind)
            for name, position in zip(names, self._positions, strict=True)
        ]

    def worth_detecting(self, common: Collection[str]) -> dict[str, int]:
        labels = self.scorer.vocabulary.labels
        things = (int(n) for n in self._positions if labels[n].kind == "thing")
        return {labels[n].name: n for n in things if not self.scorer.vocabulary.is_broad[n]}

    def tags(self, scores: LabelScores) -> list[Tag]:
        presence, in_whole = scores.presence[self._positions], scores.in_whole[self._positions]
        return [
            Tag(self._labels[n], float(presence[n]), float(in_whole[n]))
            for n in np.argsort(-presence)
            if presence[n] >= _SURE_IF_LISTED
        ]

    def segment_tags(self, scores: LabelScores) -> list[Tag | None]:
        words = self.scorer.words[self._positions]
        logits = scores.views[: len(scores.segments)] @ self._embeddings.T
        logits += self.scorer.weights.topics * scores.presence_clues[self._positions, -1]
        chances = self.scorer.smooth(logits, scores.segments, words)
        return [Tag(self._labels[row.argmax()], float(row.max())) for row in chances]
