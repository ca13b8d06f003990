"""From the evidence for every label to the labels that are said."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from cutline.arrays import Floats, Integers, unit
from cutline.vision.encoders import Encoders
from cutline.vision.labelling import SHARPNESS, Labeller, LabelWeights, Verdict
from cutline.vision.vocabulary import Label, Vocabulary, shipped_prompts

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
_SEVERAL = 0.7
_MOST_TAGS = 8


@dataclass(frozen=True)
class Tag:
    label: Label
    confidence: float


class OpenNaming:
    """Names things from the shipped vocabulary, and says nothing when unsure."""

    def __init__(self, encoders: Encoders, weights: LabelWeights) -> None:
        self.labeller = Labeller(encoders, Vocabulary.shipped(), weights)
        labels = self.labeller.vocabulary.labels
        one, several = (
            unit(prompts.mean(axis=0)) for prompts in shipped_prompts("people").values()
        )
        self._plurality = SHARPNESS * (several - one)
        self._people = next(label for label in labels if label.name == "people")
        self._thresholds = np.select(
            [
                [not label.said for label in labels],
                [label.kind == "scene" for label in labels],
                [label.kind == "stuff" for label in labels],
                self.labeller.vocabulary.is_broad,
            ],
            [np.inf, _SURE_OF_SCENE, _SURE_OF_STUFF, _SURE_OF_CLASS],
            _SURE,
        )

    def sought(self, everyday: Collection[str]) -> dict[str, int]:
        """The labels that are worth seeking with boxes, and their positions."""
        labels = enumerate(self.labeller.vocabulary.labels)
        return {label.name: n for n, label in labels if label.said and label.name in everyday}

    def tags(self, verdict: Verdict) -> list[Tag]:
        return [
            Tag(self._label(verdict, n), float(verdict.presence[n])) for n in self._present(verdict)
        ]

    def segment_tags(self, verdict: Verdict) -> list[Tag | None]:
        labels = self.labeller.vocabulary.labels
        present = [n for n in self._present(verdict) if labels[n].kind != "scene"]
        if not present:
            return [None] * len(verdict.segments)
        clues = np.stack([self.labeller.region_clues(verdict, n) for n in present], axis=1)
        return [
            Tag(self._label(verdict, present[row.argmax()]), float(row.max()))
            if row.max() >= _SURE_OF_REGION
            else None
            for row in expit(clues @ self.labeller.weights.region)
        ]

    def _label(self, verdict: Verdict, position: int) -> Label:
        label = self.labeller.vocabulary.labels[position]
        are_several = label.name == "person" and verdict.whole @ self._plurality > _SEVERAL
        return self._people if are_several else label

    def _present(self, verdict: Verdict) -> list[int]:
        """The most specific labels that are sure: "dog", unless one breed stands out."""
        vocabulary = self.labeller.vocabulary
        likely = np.flatnonzero(verdict.presence >= self._thresholds).tolist()
        sure = [n for n in likely if self._stands_out(verdict, n)]
        names = {vocabulary.labels[n].name for n in sure}
        if names & {"person", "people"}:  # That they wear clothes is no news.
            sure = [
                n
                for n in sure
                if vocabulary.labels[n].name
                not in ("clothing", "people" if "person" in names else "")
            ]
        general = {int(above) for n in sure for above in vocabulary.lineage[n] if above != n}
        return sorted(set(sure) - general, key=lambda n: -verdict.presence[n])[:_MOST_TAGS]

    def _stands_out(self, verdict: Verdict, label: int) -> bool:
        labels = self.labeller.vocabulary.labels
        parent = labels[label].parent
        # Broad classes hold many things that may be in one picture; narrow ones hold rivals.
        if parent is None or (labels[parent].parent is None and self.labeller.is_common(label)):
            return True
        return bool(verdict.in_whole[label] >= _SURE_OF_KIND * verdict.in_whole[parent])


class ListedNaming:
    """Names things from the user's list, word for word, and gives every region its best."""

    def __init__(self, encoders: Encoders, weights: LabelWeights, names: list[str]) -> None:
        shipped = Vocabulary.shipped()
        self._embeddings: Floats = encoders.embed_labels(names)
        # The shipped labels stay as rivals, so that the best of a short list need not be present.
        likeness = self._embeddings @ shipped.embeddings.T
        twins = likeness.argmax(axis=1)
        known = {label.name.lower(): n for n, label in enumerate(shipped.labels)}
        twins = np.array(
            [known.get(name.lower(), twin) for name, twin in zip(names, twins, strict=True)]
        )
        is_new = (likeness.max(axis=1) < _SAME_MEANING) & [
            name.lower() not in known for name in names
        ]
        self._twins: Integers = np.where(is_new, len(shipped.labels) + np.cumsum(is_new) - 1, twins)
        added = [Label(name) for name, new in zip(names, is_new, strict=True) if new]
        vocabulary = Vocabulary.of(
            shipped.labels + added, np.vstack([shipped.embeddings, self._embeddings[is_new]])
        )
        self.labeller = Labeller(encoders, vocabulary, weights, expected=self._twins[is_new])
        self._labels = [
            Label(name, None, vocabulary.labels[twin].kind)
            for name, twin in zip(names, self._twins, strict=True)
        ]

    def sought(self, everyday: Collection[str]) -> dict[str, int]:
        labels = self.labeller.vocabulary.labels
        things = (int(n) for n in self._twins if labels[n].kind == "thing")
        return {labels[n].name: n for n in things if not self.labeller.vocabulary.is_broad[n]}

    def tags(self, verdict: Verdict) -> list[Tag]:
        presence = verdict.presence[self._twins]
        return [
            Tag(self._labels[n], float(presence[n]))
            for n in np.argsort(-presence)
            if presence[n] >= _SURE_IF_LISTED
        ]

    def segment_tags(self, verdict: Verdict) -> list[Tag | None]:
        words = self.labeller.words[self._twins]
        logits = verdict.views[: len(verdict.segments)] @ self._embeddings.T
        logits += self.labeller.weights.topics * verdict.presence_clues[self._twins, -1]
        chances = self.labeller.cohere(logits, verdict.segments, words)
        return [Tag(self._labels[row.argmax()], float(row.max())) for row in chances]
