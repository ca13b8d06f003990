"""Scoring every label: for the image as a whole, and for each of its segments."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from math import isqrt

import msgspec
import numpy as np
from scipy.special import expit, logit

from cutline import folders
from cutline.arrays import Floats, Integers, unit
from cutline.runtime.siglip import SigLIP
from cutline.vision.cooccurrence import Cooccurrence, softmax
from cutline.vision.crop_map import CropMap
from cutline.vision.people import People
from cutline.vision.segmentation import contacts, divide
from cutline.vision.vocabulary import Vocabulary

# Commonness is a logarithm of frequency, and 0 for a label that no label list has.
_COMMON, _EVERYDAY = 2.0, 5.0
# A label with this much of the whole image's probability may be its subject, however rare it is.
_LEADING = 0.3
_SUBJECT_BONUS = 1.5


class LabelWeights(msgspec.Struct):
    """Fitted by `models/fit_label_weights.py`."""

    view: list[float]
    """Of a part's predicted crop, its pooled patches and the whole image."""
    commonness: float
    topics: float
    cohesion: float
    subject: list[float]
    """Of the clues that a thing is what the whole image is of."""
    presence_alone: list[float]
    presence: list[float]
    """The same clues as `presence_alone`, and the support of the topics."""
    region: list[float]

    @classmethod
    def shipped(cls) -> LabelWeights:
        return folders.weights("label-weights", cls)


@dataclass(frozen=True)
class Features:
    whole: Floats
    """SigLIP's embedding of the image."""
    values: Floats
    """What SigLIP would pool into an embedding, for each of its own patches."""
    tokens: Floats
    """DINOv2's for each cell of the grid, on which parts of the image are given as weights."""

    def pooled(self, siglip: SigLIP, parts: Floats) -> tuple[Floats, Floats]:
        """SigLIP's and DINOv2's vectors for each part."""
        shares = parts / parts.sum(axis=1, keepdims=True)
        to_grid = _resampling(isqrt(len(self.values)), isqrt(len(self.tokens)))
        return siglip.embed_regions(shares @ to_grid @ self.values), unit(shares @ self.tokens)


@dataclass(frozen=True)
class LabelScores:
    """Arrays have one entry a label, and a label's probability includes its kinds'."""

    whole: Floats
    """The image's embedding."""
    segments: Floats
    views: Floats
    """A vector for each segment and detail, whose product with a label's embedding is a logit."""
    rivals: Floats
    """For each view and then the whole image, the logit of all the labels together."""
    presence_clues: Floats
    subject_clues: Floats
    presence: Floats
    """How likely each thing is to be in the image, and each scene to be the image."""
    in_whole: Floats
    """The probabilities that the whole image's embedding gives."""
    by_segment: Floats


class LabelScorer:
    def __init__(
        self,
        siglip: SigLIP,
        vocabulary: Vocabulary,
        weights: LabelWeights,
        expected: Integers | None = None,
    ) -> None:
        """`expected` are labels to treat as common, although the label lists lack them."""
        self.vocabulary = vocabulary
        self.weights = weights
        self.cooccurrence = Cooccurrence.shipped()
        self.people = People(vocabulary)
        self._siglip = siglip
        self._crop_map = CropMap.shipped()
        labels = vocabulary.labels
        spoken = [x if x.said or x.parent is None else labels[x.parent] for x in labels]
        self.words = self.cooccurrence.positions(label.name for label in spoken)
        self._is_scene = np.array([label.kind == "scene" for label in labels])
        self._is_stuff = np.array([label.kind == "stuff" for label in labels])
        self._is_said = np.array([label.said for label in labels])
        commonness = self.cooccurrence.commonness
        self._commonness = commonness[self.words] - commonness[0]
        self._commonness[[not label.said and label.parent is None for label in labels]] = _EVERYDAY
        if expected is not None:
            self._commonness[expected] = _COMMON
        self._spoken = np.where(self._is_said, vocabulary.lineage[:, 0], vocabulary.lineage[:, 1])
        # A label's prior is split among the unsaid labels that stand for it.
        self._shares = -np.log(np.bincount(self._spoken)[self._spoken]).astype(np.float32)
        self._breadth = np.log(vocabulary.with_kinds(np.ones((1, len(labels)), np.float32))[0])
        self._not_scenes = np.where(self._is_scene, -1000, 0).astype(np.float32)

    @property
    def expected_prior(self) -> float:
        """What to add to the logit of a label that there is reason to expect."""
        return self.weights.commonness * _EVERYDAY + _SUBJECT_BONUS

    def is_common(self, label: int) -> bool:
        return bool(self._commonness[label] >= _COMMON)

    def view_components(self, features: Features, parts: Floats) -> Floats:
        """The three vectors of each part that its view is mixed from."""
        pooled, tokens = features.pooled(self._siglip, parts**2)
        crops = self._crop_map.predict(pooled, tokens, features.whole)
        whole = np.broadcast_to(features.whole, crops.shape)
        return np.asarray(SigLIP.LOGIT_SCALE * np.stack([crops, pooled, whole], axis=-1))

    def score(
        self, features: Features, page_words: Sequence[str] = (), segments: Floats | None = None
    ) -> LabelScores:
        """Give `segments` to label those, and not the ones that are found."""
        found, details = divide(features.tokens)
        segments = found if segments is None else segments
        components = self.view_components(features, np.concatenate([segments, details]))
        views = components @ np.array(self.weights.view, np.float32)
        # One row for each segment, each detail, and last the whole image.
        vectors = np.vstack([views, SigLIP.LOGIT_SCALE * features.whole])
        logits = vectors @ self.vocabulary.embeddings.T
        of_whole = logits[-1].copy()
        logits += self._not_scenes
        logits[:-1] += self.weights.commonness * self._commonness + self._shares
        own_chances = softmax(logits)
        chances = self.vocabulary.with_kinds(own_chances)

        area = details.mean(axis=1) @ chances[len(segments) : -1]
        clues = self._presence_clues(chances[:-1].max(axis=0), chances[-1], area)
        subject_clues = clues[:, [0, 2]]
        as_subject = expit(subject_clues @ self.weights.subject) * (chances[-1] > _LEADING)
        first_guess = self._presence(clues @ self.weights.presence_alone, as_subject, of_whole)
        beliefs = first_guess * self._is_said
        support = self.cooccurrence.topic_support(self.words, beliefs, page_words)
        clues = np.column_stack([clues, support])

        in_context = self.weights.topics * support + self._subject_bonus(as_subject)
        by_segment = self.smooth(logits[: len(segments)] + in_context, segments, self.words)
        return LabelScores(
            whole=features.whole,
            segments=segments,
            views=views,
            rivals=logits.max(axis=1) - np.log(own_chances.max(axis=1)),
            presence_clues=clues,
            subject_clues=subject_clues,
            presence=self._presence(clues @ self.weights.presence, as_subject, of_whole + support),
            in_whole=chances[-1],
            by_segment=self.vocabulary.with_kinds(by_segment),
        )

    def _presence_clues(self, *chances: Floats) -> Floats:
        """From each label's chance in its best part, in the whole and by area."""
        odds = [logit(chance.clip(1e-5, 0.995)) for chance in chances]
        # Among so many rare labels one will match some detail by chance; the whole must agree.
        rarity = np.exp(-self._commonness)
        # And a label with many kinds gathers their chance matches.
        priors = [self._commonness, self._is_stuff, rarity, self._breadth]
        mixed = [group * clue for group in (rarity, self._is_stuff) for clue in odds]
        return np.asarray(
            np.column_stack([np.ones_like(rarity), *odds, *priors, *mixed]), np.float32
        )

    def _presence(self, odds: Floats, as_subject: Floats, of_whole: Floats) -> Floats:
        as_thing = np.maximum(as_subject, expit(odds))
        return np.asarray(np.where(self._is_scene, self._scenes(of_whole), as_thing), np.float32)

    def _subject_bonus(self, as_subject: Floats) -> Floats:
        """Subtracting the whole image from a view weakens the subject's logit there.

        This adds that back, and gives the subject the prior of an everyday thing.
        """
        shortfall = np.maximum(_EVERYDAY - self._commonness, 0)
        belief = np.maximum(as_subject[self._spoken], as_subject[self.vocabulary.lineage[:, 1]])
        bonus = _SUBJECT_BONUS + self.weights.commonness * shortfall
        return np.asarray(belief * bonus, np.float32)

    def smooth(self, logits: Floats, segments: Floats, words: Integers) -> Floats:
        above, left = contacts(segments)
        borders = above + left
        return self.cooccurrence.smooth(logits, borders + borders.T, words, self.weights.cohesion)

    def by_segment(self, scores: LabelScores, label: int) -> Floats:
        """For each segment, how likely it is where a present label is."""
        return np.asarray(expit(self.region_clues(scores, label) @ self.weights.region))

    def region_clues(self, scores: LabelScores, label: int) -> Floats:
        # A part of a ladybird need only look like an insect, if the whole looks like a ladybird.
        lineage = self.vocabulary.lineage[label]
        shares = scores.in_whole[label] / np.maximum(scores.in_whole[lineage], _LEADING)
        as_ancestor = (shares * scores.by_segment[:, lineage]).max(axis=1)
        here = np.maximum(scores.by_segment[:, label], as_ancestor)
        if parts := self.people.parts_of(label):
            here = scores.by_segment[:, parts].sum(axis=1)
        odds = logit(here.clip(0.01, 0.99))
        columns = np.broadcast_arrays(1, odds, self._is_stuff[label])
        return np.asarray(np.column_stack(columns), np.float32)

    def _scenes(self, logits: Floats) -> Floats:
        """Scenes compete with one another, and lose where a thing explains the image better."""
        scenes = np.where(self._is_scene, logits, -1000)
        lead_of_things = (logits + self._not_scenes).max() - scenes.max()
        return np.asarray(softmax(scenes) * expit(2.5 - lead_of_things), np.float32)


@cache
def _resampling(source: int, target: int) -> Floats:
    """The matrix that takes the cells of one square grid to those of another, by shared area."""
    fine = np.arange(source * target)
    overlap = np.zeros((target, source), np.float32)
    np.add.at(overlap, (fine // source, fine // target), 1 / source)
    return np.asarray(np.kron(overlap, overlap), np.float32)
