"""What the library holds: a row for an image, and a sighting for each place where it was seen."""

import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, Self

import msgspec

from cutline import folders
from cutline.errors import LibraryError
from cutline.library import duplicates, file
from cutline.library.entries import Entry, IndexedImage, Indexer, SearchData, Sighting
from cutline.library.revisits import without_loss
from cutline.library.selection import Selection, address_filter
from cutline.records import Description
from cutline.urls import site_of_source, without_login

_DUPLICATES_TRIED = 8
# Erasing a sighting takes up to so much free space, until the journal has been emptied.
_BYTES_A_SIGHTING = 400_000
# As two ranges, which the index can serve.
_IS_STALE = "(text_model, features_version) < (?, ?) OR (text_model, features_version) > (?, ?)"


class IndexRow(NamedTuple):
    sighting: int
    image: int
    seen: float
    hubness: float | None
    features: bytes
    vector: bytes | None


def is_empty() -> bool:
    if not folders.library().exists():
        return True
    with Library() as library:
        return not library.state()[1]


def forget(selection: Selection) -> int:
    """Returns how many sightings it erased."""
    if selection.all or not folders.library().exists():
        return file.erase(folders.library())
    with Library() as library:
        return library.forget(selection)


class Library:
    """Raises LibraryError. Use it from one thread at a time.

    The file is open only inside `with`, which should be brief: the user may delete or replace it.
    """

    def __enter__(self) -> Self:
        self._path = folders.library()
        with file.explained(self._path):
            self._db = file.connect(self._path)
        return self

    def __exit__(self, *error: object) -> None:
        self._db.close()

    def keep(self, source: str, title: str | None, images: Sequence[IndexedImage]) -> list[int]:
        """The images' ids. Once it returns they are on the disk."""
        with self._writing():
            return [self._keep(without_login(source), title, image) for image in images]

    def forget(self, selection: Selection) -> int:
        """Erases sightings, and the images that have no other. Returns how many sightings."""
        query = """SELECT s.id, image, source, url, key FROM sightings s
            JOIN images i ON i.id = image WHERE image = coalesce(?, image)
            AND seen >= coalesce(?, seen) AND seen < coalesce(?, seen + 1) ORDER BY s.id"""
        is_meant = address_filter(selection)
        rows = self._all(query, selection.image, selection.since, selection.until)
        matches = [(sighting, image) for sighting, image, *place in rows if is_meant(*place)]
        at_once = shutil.disk_usage(self._path).free // _BYTES_A_SIGHTING + 1
        for start in range(0, len(matches), at_once):
            with self._writing():
                for sighting, image in matches[start : start + at_once]:
                    self._erase(sighting, image)
                self._db.execute("UPDATE rewrites SET count = count + 1")
            self._all("PRAGMA wal_checkpoint")
        try:
            # Rows that once moved between pages have left copies, which only a rewrite clears.
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise sqlite3.OperationalError("another program is reading it")
        except sqlite3.Error as error:
            raise LibraryError(
                f"the records are erased, but {self._path} may hold traces until it is rewritten, "
                f"which failed: {error}; run this again later"
            ) from error
        return len(matches)

    def sources(self) -> set[str]:
        return {source for (source,) in self._all("SELECT DISTINCT source FROM sightings")}

    def kept_as(self, source: str, seen: Description, thumbnail: Callable[[], bytes]) -> int | None:
        """The id of this picture, if it has been kept from this page."""
        query = """SELECT image FROM sightings JOIN images i ON i.id = image
            WHERE key = ? AND source = ?"""
        found: int | None = self._one(query, self._key_of(seen, thumbnail), without_login(source))
        return found

    def count(self) -> int:
        return int(self._one("SELECT count(*) FROM images"))

    def state(self) -> tuple[int, int]:
        """How often anything was erased or re-indexed, and the latest sighting."""
        latest = self._one("SELECT max(id) FROM sightings") or 0
        return self._one("SELECT count FROM rewrites"), latest

    def count_stale(self, current: Indexer) -> int:
        return int(self._one(f"SELECT count(*) FROM sightings WHERE {_IS_STALE}", *current * 2))

    def stale(self, current: Indexer, most: int) -> list[tuple[int, int, Sighting]]:
        """Sightings that another indexer made, each after its own id and its image's."""
        query = f"SELECT id, image FROM sightings WHERE {_IS_STALE} LIMIT ?"
        rows = self._all(query, *current * 2, most)
        return [(n, image, seen) for n, image in rows for seen in self._sightings("id = ?", n)]

    def reindex(self, sighting: int, data: SearchData) -> None:
        with self._writing():
            query = """UPDATE sightings SET text_model = ?, features_version = ?, features = ?,
                hubness = ? WHERE id = ?"""
            self._db.execute(query, [*data.indexer, data.features, data.hubness, sighting])
            query = "UPDATE descriptions SET text_vector = ? WHERE sighting = ?"
            self._db.execute(query, [data.text_vector, sighting])
            self._db.execute("UPDATE rewrites SET count = count + 1")

    def replace_vector(self, image: int, model: str, vector: bytes) -> None:
        query = "UPDATE embeddings SET model = ?, vector = ? WHERE image = ?"
        self._all(query, model, vector, image)

    def thumbnail(self, image: int) -> bytes | None:
        found: bytes | None = self._one("SELECT jpeg FROM thumbnails WHERE image = ?", image)
        return found

    def has_thumbnail(self, image: int) -> bool:
        return bool(self._one("SELECT 1 FROM thumbnails WHERE image = ?", image))

    def vector(self, image: int, model: str) -> bytes | None:
        """Here and below, vectors of any other model cannot be compared, and are left out."""
        query = "SELECT vector FROM embeddings WHERE image = ? AND model = ?"
        found: bytes | None = self._one(query, image, model)
        return found

    def index_rows(self, after: int, most: int, model: str) -> list[IndexRow]:
        query = """SELECT id, s.image, seen, hubness, features, vector FROM sightings s
            LEFT JOIN embeddings e ON e.image = s.image AND model = ?
            WHERE id > ? ORDER BY id LIMIT ?"""
        return [IndexRow(*row) for row in self._all(query, model, after, most)]

    def text_vectors(self, sightings: list[int], model: str) -> dict[int, bytes]:
        query = """SELECT s.id, text_vector FROM json_each(?) CROSS JOIN sightings s ON s.id = value
            JOIN descriptions ON sighting = s.id WHERE text_model = ?"""
        return dict(self._all(query, str(sightings), model))

    def sighting(self, number: int) -> Sighting | None:
        return next(self._sightings("id = ?", number), None)

    def pages_of(self, image: int) -> list[tuple[str, str | None, float]]:
        """Each one's address, title and time, the latest first."""
        query = """SELECT source, title, seen FROM sightings JOIN descriptions ON sighting = id
            WHERE image = ? ORDER BY seen DESC"""
        return self._all(query, image)

    def entries(self) -> Iterator[Entry]:
        query = """SELECT id, key, jpeg, model, vector FROM images
            LEFT JOIN thumbnails t ON t.image = id LEFT JOIN embeddings e ON e.image = id"""
        with file.explained(self._path):
            for image, key, jpeg, model, vector in self._db.execute(query):
                sightings = list(self._sightings("image = ?", image))
                yield Entry(image, key, sightings, jpeg, model, vector)

    def _sightings(self, condition: str, value: int) -> Iterator[Sighting]:
        query = f"""SELECT source, title, seen, models, json
            FROM sightings JOIN descriptions ON sighting = id WHERE {condition}"""
        for source, title, seen, models, description in self._all(query, value):
            described = msgspec.json.decode(description, type=Description)
            yield Sighting(source, title, seen, msgspec.json.decode(models), described)

    def _keep(self, source: str, title: str | None, new: IndexedImage) -> int:
        run, place = self._db.execute, f"{source}#{new.position}"
        key = self._key_of(new.description, lambda: new.thumbnail) or place
        run("INSERT OR IGNORE INTO images (key) VALUES (?)", [key])
        (image,) = run("SELECT id FROM images WHERE key = ?", [key]).fetchone()
        if new.thumbnail and new.vector:
            # A duplicate's pixels never replace those that are there.
            put = "REPLACE" if key == new.description.sha256 else "INSERT OR IGNORE"
            run(f"{put} INTO thumbnails VALUES (?, ?)", [image, new.thumbnail])
            model = new.data.indexer.model
            run(f"{put} INTO embeddings VALUES (?, ?, ?)", [image, model, new.vector])
            query = """DELETE FROM images WHERE key = ?
                AND EXISTS (SELECT 1 FROM sightings WHERE image = images.id AND url = ?)"""
            run(query, [place, new.description.url])
        query = """SELECT id, text_model, features_version, features, text_vector, hubness
            FROM sightings JOIN descriptions ON sighting = id WHERE image = ? AND source = ?"""
        for number, model, version, *rest in self._all(query, image, source):
            if earlier := self.sighting(number):
                new = without_loss(new, earlier, SearchData(Indexer(model, version), *rest))
        run("DELETE FROM sightings WHERE image = ? AND source = ?", [image, source])
        data, where = new.data, [image, source, site_of_source(source), time.time()]
        row = [*where, data.features, data.hubness, new.description.url, *data.indexer]
        added = run("INSERT INTO sightings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", row)
        texts = (msgspec.json.encode(part).decode() for part in (new.models, new.description))
        row = [added.lastrowid, data.text_vector, title, *texts]
        run("INSERT INTO descriptions VALUES (?, ?, ?, ?, ?)", row)
        return int(image)

    def _key_of(
        self, description: Description, thumbnail: Callable[[], bytes | None]
    ) -> str | None:
        """Its SHA-256, or else that of a duplicate which is here already."""
        is_known = self._one("SELECT id FROM images WHERE key = ?", description.sha256)
        query = """SELECT s.id, key, jpeg FROM sightings s JOIN images i ON i.id = s.image
            JOIN thumbnails t ON t.image = s.image WHERE url = ? ORDER BY s.id DESC LIMIT ?"""
        is_open = not is_known and description.url.startswith("http")
        rivals = self._all(query, description.url, _DUPLICATES_TRIED) if is_open else []
        if rivals and (own := thumbnail()):
            for number, key, other in rivals:
                seen = self.sighting(number)
                is_other = not seen or duplicates.read_differently(description, seen.description)
                if not is_other and duplicates.look_the_same(own, other):
                    return str(key)
        return description.sha256

    def _erase(self, sighting: int, image: int) -> None:
        run = self._db.execute
        query = "SELECT max(id) FROM sightings WHERE image = ? AND id != ?"
        if (latest_other := self._one(query, image, sighting)) is None:
            run("DELETE FROM images WHERE id = ?", [image])  # Its sighting goes with it.
            return
        # Version 0.2.0 merged pictures that were only alike, and kept the pixels of the last.
        if sighting > latest_other:
            gone, left = self.sighting(sighting), self.sighting(latest_other)
            if gone and left and duplicates.read_differently(gone.description, left.description):
                run("DELETE FROM thumbnails WHERE image = ?", [image])
                run("DELETE FROM embeddings WHERE image = ?", [image])
        run("DELETE FROM sightings WHERE id = ?", [sighting])

    def _all(self, query: str, *values: object) -> list[Any]:
        with file.explained(self._path):
            return self._db.execute(query, values).fetchall()

    def _one(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self._all(query, *values)), None)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with file.explained(self._path), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield
