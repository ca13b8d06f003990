"""Finding kept images: filtering, ranking, and saying why."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from cutline.arrays import Floats, Mask
from cutline.errors import UsageError
from cutline.library.entries import Found, Group, Hit, Search, SeenOn, Sighting
from cutline.library.features import filter_feature, key_of, name_of_kind, words_in
from cutline.library.grouping import filters_for, group
from cutline.library.index import Index
from cutline.library.indexing import INDEXER, reindex, unpacked
from cutline.library.query import Query, parse_query
from cutline.library.ranking import Concept, clues_for, concepts_of, shipped_weights
from cutline.library.store import Library

if TYPE_CHECKING:
    from cutline.engine import Engine

# A hit has this share of the query's words, or pixels that fit the query well enough.
_MOST_WORDS = 0.4
_LOOKS_A_LITTLE_LIKE_IT = 0.075
_SIMILAR = 0.7
_RERANKED = 100
# A small library is re-indexed before its first search. A large one does not hold that up.
_REINDEXING_SECONDS = 3


def _similarity_needed(text: str) -> float:
    """A picture has a lower cosine with one right word than with a right sentence."""
    return 0.1 if len(words_in(text)) > 1 else 0.093


class Searcher:
    def __init__(self, engine: Engine) -> None:
        self._library, self._engine = Library(), engine
        self.index = Index(self._library, INDEXER.model)
        self._weights = shipped_weights()

    def search(self, search: Search) -> Found:
        """With neither words nor an image to go by, the latest come first."""
        with self._library as library:
            stale = library.count_stale(INDEXER) and reindex(self._engine, _REINDEXING_SECONDS)
            return replace(self._search(search), stale=stale)

    def _search(self, search: Search) -> Found:
        query, like = parse_query(search.q), search.image or search.like
        self.index.refresh()
        seen = self.index.columns["seen"]
        if not len(seen):
            return Found()
        allowed = self._allowed(query)
        scores: Floats = np.linspace(0, 1, len(seen), dtype=np.float32)
        concepts: list[Concept] = []
        cosines = similarity = np.zeros(len(seen), np.float32)
        if query.text:
            concepts = concepts_of(query.text, self._engine.language)
            scores, cosines, fits = self._by_words(query.text, concepts, allowed)
            allowed &= fits
        if like is not None:
            similarity = self.index.cosines(self._vector_of(like))
            allowed &= similarity >= _SIMILAR
            scores = similarity + (scores / self._weights[0] if query.text else 0)

        hits, sightings = [], []
        for row, sighting in self._best(scores, allowed, search):
            why = [*self._reasons(row, concepts), *(f"{n}: {v}" for n, v in query.filters)]
            if cosines[row] >= _similarity_needed(query.text):
                why.append("the picture looks like it")
            why += [f"{similarity[row]:.0%} like the given image"] * (like is not None)
            hits.append(self._hit(row, sighting, float(scores[row]), why or ["kept lately"]))
            sightings.append(sighting)
        if query.text:
            descriptions = [sighting.description for sighting in sightings]
            groups = group(descriptions, query.text, self._engine.language)
        else:
            order = "the latest" if like is None else "the most alike"
            groups = [Group(order, list(range(len(hits))))] if hits else []
        total = int(np.count_nonzero(np.bincount(self.index.columns["image"][allowed])))
        if 0 < len(hits) < search.limit:  # Exactly, without the rows that linger in the index.
            total = search.offset + len(hits)
        return Found(hits, groups, filters_for(sightings), query.scope(), total=total)

    def _allowed(self, query: Query) -> Mask:
        seen = self.index.columns["seen"]
        allowed: Mask = (seen >= query.since) & (seen < query.until)
        for name, value in query.filters:
            has = np.zeros(len(seen), bool)
            has[self.index.postings(key_of(filter_feature(name, value)))[0]] = True
            allowed &= has
        return allowed

    def _by_words(
        self, text: str, concepts: list[Concept], allowed: Mask
    ) -> tuple[Floats, Floats, Mask]:
        """The scores, the cosines with the pixels, and which fit at all."""
        vector = self._engine.embed_text(text)
        cosines = self.index.cosines(vector)
        clues, coverage = clues_for(concepts, self.index, cosines)
        fits = coverage >= _MOST_WORDS
        # To the model, any string of letters looks a little like something.
        known = [self._engine.language.knows(word) for word in words_in(text) if len(word) > 2]
        if known and np.mean(known) > 0.5:
            fits |= cosines >= _similarity_needed(text)
            fits |= (cosines >= _LOOKS_A_LITTLE_LIKE_IT) & (coverage >= _MOST_WORDS / 2)
        scores = self._weights @ clues
        rows = np.flatnonzero(fits & allowed)
        rows = rows[np.argsort(-scores[rows], kind="stable")[:_RERANKED]]
        scores[rows] += self._weights[-1] * (self.index.text_vectors(rows) @ vector).clip(0)
        return scores, cosines, fits

    def _vector_of(self, like: bytes | int) -> Floats:
        if isinstance(like, bytes):
            return self._engine.analyse(like).embedding
        if (vector := self._library.vector(like, INDEXER.model)) is None:
            raise UsageError(f"the library has no pixels of an image {like}")
        return unpacked(vector)

    def _best(
        self, scores: Floats, allowed: Mask, search: Search
    ) -> Iterator[tuple[int, Sighting]]:
        """Each image once, at its best sighting. Of equals the later comes first."""
        rows, images = np.flatnonzero(allowed)[::-1], set[int]()
        for row in rows[np.argsort(-scores[rows], kind="stable")]:
            number, image, *_ = self.index.columns[row].tolist()
            if image not in images and (found := self._library.sighting(number)):
                images.add(image)
                if len(images) > search.offset:
                    yield int(row), found
                if len(images) == search.offset + search.limit:
                    return

    def _reasons(self, row: int, concepts: list[Concept]) -> list[str]:
        own = set(self.index.features_of(row)["key"].tolist())
        words, reasons = [], []
        for concept in concepts:
            met = next((f for f in concept.features if key_of(f) in own), "")
            if met.startswith("word "):
                words.append(concept.said)
            elif met.startswith("kind "):
                reasons.append(f"a kind of {name_of_kind(met)}")
            elif met.startswith(("is ", "link ")):
                reasons.append(concept.said)
        return [*([f"words: {', '.join(words)}"] if words else []), *reasons]

    def _hit(self, row: int, sighting: Sighting, score: float, why: list[str]) -> Hit:
        description, image = sighting.description, int(self.index.columns[row]["image"])
        return Hit(
            sighting.source,
            description.index,
            description.url,
            round(score, 3),
            why,
            id=image,
            title=sighting.title,
            summary=description.summary or description.alt or "",
            seen=_as_time(sighting.seen),
            has_thumbnail=self._library.has_thumbnail(image),
            pages=[
                SeenOn(url, title, _as_time(seen))
                for url, title, seen in self._library.pages_of(image)
            ],
        )


def _as_time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
