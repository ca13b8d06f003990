"""From the scores of all labels to the tags that are given."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from cutline.arrays import Floats
from cutline.runtime.siglip import SigLIP
from cutline.vision.scoring import LabelScorer, LabelScores, LabelWeights
from cutline.vision.vocabulary import Label, Vocabulary, embed_labels

_SURE = 0.8
# A broad class such as "furniture" sums the chance matches of all its kinds.
_SURE_OF_CLASS = 0.93
_SURE_OF_STUFF = 0.86
_SURE_OF_SCENE = 0.55
_SURE_OF_KIND = 0.7
# A rare thing wins over the whole image by default when the right word is not in the vocabulary.
_ALL_BUT_CERTAIN, _CLOSE_COSINE = 0.8, 0.12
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
    colour: str | None = None
    action: str | None = None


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
        chances = np.stack([self.scorer.by_segment(scores, n) for n in present], axis=1)
        tags = (self._tag(scores, present[row.argmax()], float(row.max())) for row in chances)
        return [tag if tag.confidence >= _SURE_OF_REGION else None for tag in tags]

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
        # Kinds of a broad class may share a picture. Those of a narrow one exclude each other.
        share, is_common = scores.in_whole.item(label), self.scorer.is_common(label)
        if parent is None:
            is_close = self.vocabulary.embeddings[label] @ scores.whole >= _CLOSE_COSINE
            is_sure = is_close or share >= _ALL_BUT_CERTAIN
            return is_common or labels[label].kind != "thing" or is_sure
        is_free = labels[parent].parent is None and is_common
        return is_free or share >= _SURE_OF_KIND * scores.in_whole.item(parent)


class ListTagger:
    """Tags from the user's list, word for word. Every region gets the best of them."""

    def __init__(self, siglip: SigLIP, weights: LabelWeights, names: Sequence[str]) -> None:
        shipped = Vocabulary.shipped()
        self._embeddings: Floats = embed_labels(siglip, names)
        # The shipped labels stay as rivals, so that the best of a short list need not be present.
        similarity = self._embeddings @ shipped.embeddings.T
        known = {label.name.lower(): n for n, label in enumerate(shipped.labels)}
        spelled = np.array([known.get(name.lower(), -1) for name in names])
        is_new = (spelled < 0) & (similarity.max(axis=1) < _SAME_MEANING)
        nearest = np.where(spelled < 0, similarity.argmax(axis=1), spelled)
        self._positions = np.where(is_new, len(shipped.labels) + np.cumsum(is_new) - 1, nearest)
        labels = shipped.labels + [Label(name) for name in compress(names, is_new)]
        embeddings = np.vstack([shipped.embeddings, self._embeddings[is_new]])
        vocabulary, expected = Vocabulary.of(labels, embeddings), self._positions[is_new]
        self.scorer = LabelScorer(siglip, vocabulary, weights, expected)
        kinds = (labels[position].kind for position in self._positions)
        self._labels = [Label(name, None, kind) for name, kind in zip(names, kinds, strict=True)]

    def worth_detecting(self, common: Collection[str]) -> dict[str, int]:
        labels = self.scorer.vocabulary.labels
        things = (int(n) for n in self._positions if labels[n].kind == "thing")
        return {labels[n].name: n for n in things if not self.scorer.vocabulary.is_broad[n]}

    def tags(self, scores: LabelScores) -> list[Tag]:
        presence, in_whole = scores.presence[self._positions], scores.in_whole[self._positions]
        sure = (n for n in np.argsort(-presence) if presence[n] >= _SURE_IF_LISTED)
        return [Tag(self._labels[n], presence.item(n), in_whole.item(n)) for n in sure]

    def segment_tags(self, scores: LabelScores) -> list[Tag | None]:
        words = self.scorer.words[self._positions]
        logits = scores.views[: len(scores.segments)] @ self._embeddings.T
        logits += self.scorer.weights.topics * scores.presence_clues[self._positions, -1]
        chances = self.scorer.smooth(logits, scores.segments, words)
        return [Tag(self._labels[row.argmax()], float(row.max())) for row in chances]
