"""The library in memory, as arrays. It follows what any process adds to the file or erases."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cutline.arrays import Floats, Integers
from cutline.library.features import PACKED
from cutline.library.store import IndexRow, Library

Postings = tuple[Integers, Floats]
"""The rows that have a feature, and its weight in each."""

_ROWS_A_SEGMENT = 10_000
_WIDTH = 768
_NO_VECTOR = bytes(2 * _WIDTH)


class _Segment:
    """Some rows, with their features both by row and sorted by key."""

    def __init__(self, rows: list[IndexRow], first_row: int) -> None:
        self.first_row = first_row
        self.columns = np.array([row[:4] for row in rows], COLUMNS)
        self.vectors = _vectors([row.vector for row in rows])
        self.features = np.frombuffer(b"".join(row.features for row in rows), PACKED)
        counts = [len(row.features) // PACKED.itemsize for row in rows]
        self.starts = np.cumsum([0, *counts])
        order = np.argsort(self.features["key"])
        self.keys, self.weights = self.features["key"][order], self.features["weight"][order]
        self.rows = np.repeat(np.arange(len(rows), dtype=np.int32) + first_row, counts)[order]

    def span(self, keys: int | NDArray[np.int64]) -> tuple[Any, Any]:
        return self.keys.searchsorted(keys), self.keys.searchsorted(keys, "right")


COLUMNS = np.dtype([("sighting", "i8"), ("image", "i8"), ("seen", "f8"), ("hubness", "f4")])


def _vectors(packed: list[bytes | None]) -> Floats:
    joined = b"".join(vector or _NO_VECTOR for vector in packed)
    return np.frombuffer(joined, "<f2").reshape(-1, _WIDTH).astype(np.float32)


class Index:
    """A row is a sighting. One that was replaced may linger; the library no longer has it."""

    def __init__(self, library: Library, model: str) -> None:
        self._library, self._model = library, model
        self._segments: list[_Segment] = []
        self._state = (-1, 0)
        self.columns = np.zeros(0, COLUMNS)

    def text_vectors(self, rows: Integers) -> Floats:
        numbers = self.columns["sighting"][rows].tolist()
        stored = self._library.text_vectors(numbers, self._model)
        return _vectors([stored.get(number) for number in numbers])

    def refresh(self) -> None:
        state = self._library.state()
        if state == self._state:
            return
        # Full segments stay as they are, unless something was erased or re-indexed.
        is_rewritten = state[0] != self._state[0] or state[1] < self._state[1]
        full = [segment for segment in self._segments if len(segment.columns) == _ROWS_A_SEGMENT]
        segments = self._segments = [] if is_rewritten else full
        while True:
            after = int(segments[-1].columns["sighting"][-1]) if segments else 0
            if not (rows := self._library.index_rows(after, _ROWS_A_SEGMENT, self._model)):
                break
            segments.append(_Segment(rows, sum(len(s.columns) for s in segments)))
        self.columns = np.concatenate([np.zeros(0, COLUMNS), *(s.columns for s in segments)])
        self._state = state

    def cosines(self, vector: Floats) -> Floats:
        return np.concatenate([segment.vectors @ vector for segment in self._segments])

    def postings(self, key: int) -> Postings:
        spans = [(segment, slice(*segment.span(key))) for segment in self._segments]
        rows = np.concatenate([segment.rows[span] for segment, span in spans], dtype=np.intp)
        return rows, np.concatenate([s.weights[span] for s, span in spans], dtype=np.float32)

    def frequencies(self, keys: NDArray[np.int64]) -> Integers:
        spans = (segment.span(keys) for segment in self._segments)
        return np.asarray(sum(stops - starts for starts, stops in spans))

    def features_of(self, row: int) -> NDArray[np.void]:
        segment = self._segment_of(row)
        start, stop = segment.starts[row - segment.first_row :][:2]
        return segment.features[start:stop]

    def _segment_of(self, row: int) -> _Segment:
        return next(segment for segment in reversed(self._segments) if segment.first_row <= row)
