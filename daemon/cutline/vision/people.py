"""The ways in which labels for people differ from the others."""

from cutline.arrays import Floats
from cutline.records import PEOPLE, PERSON
from cutline.vision.choices import chances
from cutline.vision.vocabulary import Vocabulary

_SURE_OF_SEVERAL = 0.67
_NOBODY = 0.25


class People:
    """Labels go by their positions in the vocabulary."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        names = [label.name for label in vocabulary.labels]
        self._one, self._several, self._clothing = map(names.index, (PERSON, PEOPLE, "clothing"))

    def are_shown(self, presence: Floats) -> bool:
        return bool(presence[self._one] >= _NOBODY)

    def parts_of(self, label: int) -> list[int]:
        """For people, what their segments may look like; for other labels, nothing."""
        parts = [self._one, self._several, self._clothing]
        return parts if label in parts[:2] else []

    def implied_by(self, labels: list[int]) -> set[int]:
        """The labels that add nothing once a person is among these."""
        if self._one in labels:
            return {self._several, self._clothing}
        return {self._clothing} if self._several in labels else set()

    def in_number(self, label: int, embedding: Floats) -> int:
        are_several = (
            label == self._one and chances("people", embedding)["several"] > _SURE_OF_SEVERAL
        )
        return self._several if are_several else label
