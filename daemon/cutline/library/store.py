"""The library's file. An image has one row, and a sighting for each place where it was seen."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from operator import mul
from struct import unpack
from typing import Any, Self

import msgspec

from cutline import folders
from cutline.errors import LibraryError
from cutline.library.entries import Entry, Keepsake, Selection, Sighting, site_of, site_of_source
from cutline.records import Description

# The file's `user_version` is how many of these it has been through. Add one; never edit one.
MIGRATIONS = (
    """
    CREATE TABLE images (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT NOT NULL UNIQUE);
    CREATE TABLE thumbnails (
        image INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE, jpeg BLOB NOT NULL);
    CREATE TABLE embeddings (
        image INTEGER PRIMARY KEY REFERENCES images ON DELETE CASCADE,
        model TEXT NOT NULL, vector BLOB NOT NULL);
    CREATE TABLE sightings (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        image INTEGER NOT NULL REFERENCES images ON DELETE CASCADE,
        source TEXT NOT NULL, site TEXT NOT NULL, seen REAL NOT NULL, features BLOB NOT NULL,
        appeal REAL, url TEXT NOT NULL,
        UNIQUE (image, source));
    CREATE INDEX sightings_by_url ON sightings (url);
    CREATE TABLE descriptions (
        sighting INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE,
        wording BLOB NOT NULL, title TEXT, models TEXT NOT NULL, json TEXT NOT NULL);
    CREATE TABLE erasures (count INTEGER NOT NULL);
    INSERT INTO erasures VALUES (0);
    """,
)
_WAITING_SECONDS = 60
_SAME_PICTURE = 0.95


@dataclass(frozen=True)
class IndexRow:
    sighting: int
    image: int
    seen: float
    features: bytes
    appeal: float | None
    vector: bytes | None


class Library:
    """Raises LibraryError. Use it from one thread at a time."""

    def __init__(self) -> None:
        self._path = folders.library()
        with self._explained():
            # SQLite gives its journals the mode of this file.
            if not self._path.exists():
                self._path.touch(0o600)
            self._db = sqlite3.connect(
                self._path, _WAITING_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._migrate()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._db.close()

    def keep(self, source: str, title: str | None, keepsakes: Sequence[Keepsake]) -> list[int]:
        """The images' ids. Once it returns they are on the disk."""
        with self._writing():
            return [self._keep(source, title, keepsake) for keepsake in keepsakes]

    def forget(self, selection: Selection) -> int:
        """Erases sightings, and the images that have no other. Returns how many sightings."""
        site = site_of(selection.site) if selection.site else None
        with self._writing():
            count = self._db.execute(
                """DELETE FROM sightings WHERE (:image IS NULL OR image = :image)
                AND (:address IS NULL OR :address IN (source, url))
                AND (:site IS NULL OR substr('.' || site, -length(:site) - 1) = '.' || :site)
                AND (:since IS NULL OR seen >= :since) AND (:until IS NULL OR seen < :until)""",
                {**msgspec.structs.asdict(selection), "site": site},
            ).rowcount
            self._db.execute("DELETE FROM images WHERE id NOT IN (SELECT image FROM sightings)")
            self._db.execute("UPDATE erasures SET count = count + 1")
        with self._explained():
            # Rows that once moved between pages have left copies, which only a rewrite clears.
            self._db.execute("VACUUM")
            if self._db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
                raise LibraryError("another program is reading the library; run this again")
        return count

    def count(self) -> int:
        return int(self._one("SELECT count(*) FROM images"))

    def state(self) -> tuple[int, int]:
        """How often anything was erased, and the latest sighting."""
        return self._one("SELECT count FROM erasures"), self._one(
            "SELECT max(id) FROM sightings"
        ) or 0

    def image_id(self, key: str) -> int | None:
        found: int | None = self._one("SELECT id FROM images WHERE key = ?", key)
        return found

    def thumbnail(self, image: int) -> bytes | None:
        found: bytes | None = self._one("SELECT jpeg FROM thumbnails WHERE image = ?", image)
        return found

    def vector(self, image: int) -> bytes | None:
        found: bytes | None = self._one("SELECT vector FROM embeddings WHERE image = ?", image)
        return found

    def index_rows(self, after: int, most: int, model: str) -> list[IndexRow]:
        """Vectors of any other model cannot be compared, and are left out."""
        query = """SELECT id, s.image, seen, features, appeal, vector FROM sightings s
            LEFT JOIN embeddings e ON e.image = s.image AND model = ?
            WHERE id > ? ORDER BY id LIMIT ?"""
        return [IndexRow(*row) for row in self._all(query, model, after, most)]

    def wordings(self, sightings: list[int]) -> dict[int, bytes]:
        query = "SELECT sighting, wording FROM descriptions JOIN json_each(?) ON sighting = value"
        return dict(self._all(query, str(sightings)))

    def sighting(self, number: int) -> Sighting | None:
        return next(self._sightings("id = ?", number), None)

    def entries(self) -> Iterator[Entry]:
        query = """SELECT id, key, jpeg, model, vector FROM images
            LEFT JOIN thumbnails t ON t.image = id LEFT JOIN embeddings e ON e.image = id"""
        with self._explained():
            for image, key, jpeg, model, vector in self._db.execute(query):
                sightings = list(self._sightings("image = ?", image))
                yield Entry(image, key, sightings, jpeg, model, vector)

    def _sightings(self, condition: str, value: int) -> Iterator[Sighting]:
        query = f"""SELECT source, title, seen, models, json
            FROM sightings JOIN descriptions ON sighting = id WHERE {condition}"""
        for source, title, seen, models, description in self._all(query, value):
            described = msgspec.json.decode(description, type=Description)
            yield Sighting(source, title, seen, msgspec.json.decode(models), described)

    def _keep(self, source: str, title: str | None, keepsake: Keepsake) -> int:
        run, description = self._db.execute, keepsake.description
        key = self._twin_of(keepsake) or description.sha256 or f"{source}#{keepsake.position}"
        run("INSERT OR IGNORE INTO images (key) VALUES (?)", [key])
        (image,) = run("SELECT id FROM images WHERE key = ?", [key]).fetchone()
        if keepsake.thumbnail and keepsake.vector:
            run("REPLACE INTO thumbnails VALUES (?, ?)", [image, keepsake.thumbnail])
            run(
                "REPLACE INTO embeddings VALUES (?, ?, ?)", [image, keepsake.model, keepsake.vector]
            )
            run("DELETE FROM images WHERE key = ?", [f"{source}#{keepsake.position}"])
        run("DELETE FROM sightings WHERE image = ? AND source = ?", [image, source])
        sighting = run(
            "INSERT INTO sightings VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            [
                image,
                source,
                site_of_source(source),
                time.time(),
                keepsake.features,
                keepsake.appeal,
                description.url,
            ],
        ).lastrowid
        texts = (msgspec.json.encode(part).decode() for part in (keepsake.models, description))
        run(
            "INSERT INTO descriptions VALUES (?, ?, ?, ?, ?)",
            [sighting, keepsake.wording, title, *texts],
        )
        return int(image)

    def _twin_of(self, keepsake: Keepsake) -> str | None:
        """The key of the same picture in other bytes, as each screenshot of it has."""
        url, vector = keepsake.description.url, keepsake.vector
        if not vector or not url.startswith("http"):
            return None
        query = """SELECT key, vector FROM sightings s JOIN images i ON i.id = s.image
            JOIN embeddings e ON e.image = s.image WHERE url = ? AND model = ?
            ORDER BY s.id DESC LIMIT 3"""
        layout = f"<{len(vector) // 2}e"
        for key, other in self._all(query, url, keepsake.model):
            if sum(map(mul, unpack(layout, vector), unpack(layout, other))) >= _SAME_PICTURE:
                return str(key)
        return None

    def _migrate(self) -> None:
        if self._one("PRAGMA user_version") > len(MIGRATIONS):
            raise LibraryError(f"{self._path} was written by a newer Cutline; upgrade to open it")
        for setting in (
            "journal_mode=WAL",
            "synchronous=FULL",
            "foreign_keys=1",
            "secure_delete=1",
        ):
            self._db.execute(f"PRAGMA {setting}")
        while self._one("PRAGMA user_version") < len(MIGRATIONS):
            with self._writing():
                # Asked again, since another process may have had the lock first.
                version = self._one("PRAGMA user_version")
                for script in MIGRATIONS[version : version + 1]:
                    for statement in script.split(";"):
                        self._db.execute(statement)
                    self._db.execute(f"PRAGMA user_version = {version + 1}")

    def _all(self, query: str, *values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(query, values).fetchall()

    def _one(self, query: str, *values: object) -> Any:
        return next((row[0] for row in self._all(query, *values)), None)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, OverflowError) as error:
            raise LibraryError(f"cannot use the library {self._path}: {error}") from error
