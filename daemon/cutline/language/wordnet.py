"""Opening NLTK's WordNet reader quickly."""

import warnings
from bisect import bisect_left
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

import nltk
from nltk.corpus.reader.wordnet import Lemma, WordNetCorpusReader


class _LazyIndex(dict[str, dict[str, list[int]]]):
    """From a lemma to its synsets' offsets by part of speech. Parses only what is looked up."""

    def __init__(self, folder: Path) -> None:
        parts = (folder / f"index.{part}" for part in ("noun", "verb", "adj", "adv"))
        self._files = [sorted(path.read_text("utf-8").splitlines()) for path in parts]

    def __contains__(self, lemma: object) -> bool:
        return bool(self[str(lemma)])

    def _lines(self, lemma: str) -> Iterator[str]:
        # The licence's lines are indented, and so would be those of an empty lemma.
        for lines in self._files if lemma.isascii() and lemma.split() == [lemma] else ():
            place = bisect_left(lines, f"{lemma} ")
            if place < len(lines) and lines[place].startswith(f"{lemma} "):
                yield lines[place]

    def __missing__(self, lemma: str) -> dict[str, list[int]]:
        entry = {}
        for line in self._lines(lemma):
            _, part, count, *rest = line.split()
            entry[part] = [int(offset) for offset in rest[-int(count) :]]
        if "a" in entry:
            entry["s"] = entry["a"]
        if entry:
            self[lemma] = entry
        return entry


class WordNet(WordNetCorpusReader):  # type: ignore[misc]
    """The stock reader spends seconds on tables for other languages and on its whole index."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        nltk.data.path.append(str(folder))  # NLTK reads only from folders on this list.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "The multilingual functions")
            super().__init__(str(folder), omw_reader=None)

    def map_wn(self, version: str = "wordnet") -> None:
        return None

    def lemma_count(self, lemma: Lemma) -> int:
        return self._counts.get(lemma.key(), 0)

    @cached_property
    def _counts(self) -> dict[str, int]:
        """The stock reader searches the file anew for every sense."""
        lines = (self._folder / "cntlist.rev").read_text("utf-8").splitlines()
        return {key: int(count) for key, _, count in map(str.split, lines)}

    def _scan_satellites(self) -> None:
        pass

    def _load_lemma_pos_offset_map(self) -> None:
        self._lemma_pos_offset_map = _LazyIndex(self._folder)
