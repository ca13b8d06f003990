"""The labels that Cutline can give, with their embeddings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import msgspec
import numpy as np
from scipy import sparse

from cutline import folders
from cutline.arrays import Floats, Integers, Mask, unit
from cutline.runtime.siglip import SigLIP

LabelKind = Literal["thing", "stuff", "scene"]

_PROMPTS = ("a photo of a {}", "a photo of {}", "a close-up photo of the {}")
_BROAD = 30


class Label(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str
    sense: str | None = None
    kind: LabelKind = "thing"
    parent: int | None = None
    """The position of the more general label."""
    said: bool = True
    """False for a label that only helps to recognise its parent."""
    is_narrower: bool = False
    """Than its sense, as "pad thai" is than "dish"."""


def embed_labels(siglip: SigLIP, names: Sequence[str]) -> Floats:
    prompts = [prompt.format(name) for name in names for prompt in _PROMPTS]
    return unit(siglip.embed_texts(prompts).reshape(len(names), len(_PROMPTS), -1).sum(axis=1))


@dataclass(frozen=True)
class Vocabulary:
    labels: list[Label]
    embeddings: Floats
    lineage: Integers
    """For each label, itself and its ancestors, padded with the topmost."""

    @classmethod
    def of(cls, labels: list[Label], embeddings: Floats) -> Vocabulary:
        parents = np.array([n if x.parent is None else x.parent for n, x in enumerate(labels)])
        generations = [np.arange(len(labels))]
        while (parents[generations[-1]] != generations[-1]).any():
            generations.append(parents[generations[-1]])
        return cls(labels, embeddings, np.stack(generations, axis=1))

    @classmethod
    def shipped(cls) -> Vocabulary:
        lines = folders.table("vocabulary.jsonl").read_bytes()
        labels = msgspec.json.Decoder(Label).decode_lines(lines)
        return cls.of(labels, unit(np.load(folders.table("vocabulary.npy")).astype(np.float32)))

    def positions(self, word: str, senses: Sequence[str]) -> list[int]:
        """Of the labels that have one of these senses, or that are spelled like the word."""
        keys = (*senses, word.lower().replace(" ", ""))
        return [self._index[key] for key in keys if key in self._index]

    def is_a(self, label: Label, name: str) -> bool:
        while label.name != name and label.parent is not None:
            label = self.labels[label.parent]
        return label.name == name

    @cached_property
    def _index(self) -> dict[str, int]:
        said = [(n, label) for n, label in enumerate(self.labels) if label.said]
        # "Stop sign" has the sense of any sign, so the general label, which comes first, keeps it.
        by_sense = {
            label.sense: n for n, label in reversed(said) if label.sense and not label.is_narrower
        }
        return by_sense | {label.name.lower().replace(" ", ""): n for n, label in said}

    @cached_property
    def is_broad(self) -> Mask:
        """Which labels are classes such as "furniture", with many kinds and nothing above them."""
        kinds = self.with_kinds(np.array([[label.said for label in self.labels]], np.float32))[0]
        return np.asarray((kinds > _BROAD) & [label.parent is None for label in self.labels])

    def with_kinds(self, probabilities: Floats) -> Floats:
        """Each label's probability plus those of its kinds, for rows of probabilities."""
        return np.asarray((self._kinds @ probabilities.T).T)

    @cached_property
    def _kinds(self) -> sparse.csr_array:
        """A 1 where the column's label is the row's, or a kind of it."""
        kinds = np.broadcast_to(self.lineage[:, :1], self.lineage.shape)
        pairs = np.unique([self.lineage.ravel(), kinds.ravel()], axis=1)
        return sparse.csr_array((np.ones(pairs.shape[1], np.float32), pairs))
