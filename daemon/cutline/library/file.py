"""The library's file: its format, opening it, and erasing it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from cutline.errors import LibraryError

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
    """
    ALTER TABLE erasures RENAME TO rewrites;
    ALTER TABLE descriptions RENAME COLUMN wording TO text_vector;
    ALTER TABLE sightings RENAME COLUMN appeal TO hubness;
    ALTER TABLE sightings ADD COLUMN text_model TEXT NOT NULL
        DEFAULT 'google/siglip-base-patch16-224@7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed';
    ALTER TABLE sightings ADD COLUMN features_version INTEGER NOT NULL DEFAULT 1;
    CREATE INDEX sightings_by_indexer ON sightings (text_model, features_version);
    UPDATE descriptions SET json = json_set(json, '$.caption.mismatch', json('true'))
        WHERE instr(json_extract(json, '$.caption.clues'), 'does not seem to match the picture');
    """,
)
_SETTINGS = ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=1", "secure_delete=1")
_WAITING_SECONDS = 60
_ZEROS = bytes(1 << 20)


def connect(path: Path) -> sqlite3.Connection:
    """Makes the file if it is missing, and migrates it if it is old."""
    # SQLite gives its journals the mode of this file.
    if not path.exists():
        path.touch(0o600)
    db = sqlite3.connect(
        path, timeout=_WAITING_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        if _format(db) > len(MIGRATIONS):
            raise LibraryError(f"{path} was written by a newer Cutline; upgrade to open it")
        for setting in _SETTINGS:
            db.execute(f"PRAGMA {setting}")
        while _format(db) < len(MIGRATIONS):
            _migrate(db)
    except BaseException:
        db.close()
        raise
    return db


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _migrate(db: sqlite3.Connection) -> None:
    with db:
        db.execute("BEGIN IMMEDIATE")
        version = _format(db)  # Asked again, since another process may have had the lock first.
        for script in MIGRATIONS[version : version + 1]:
            for statement in script.split(";"):
                db.execute(statement)
            db.execute(f"PRAGMA user_version = {version + 1}")
        if not version:
            # So that an index in memory does not take this file for one that it has replaced.
            db.execute("UPDATE erasures SET count = random() >> 2")


def erase(path: Path) -> int:
    """Overwrites and deletes the file, which needs no free space. Returns how many sightings."""
    path = path.resolve()
    files = [path, *(Path(f"{path}-{ending}") for ending in ("wal", "shm", "journal"))]
    count = _sightings_in(path)
    with explained(path):
        for file in filter(Path.exists, files):
            with suppress(OSError), file.open("r+b") as content:
                for left in range(file.stat().st_size, 0, -len(_ZEROS)):
                    content.write(_ZEROS[:left])
                content.flush()
                os.fsync(content.fileno())
            file.unlink(missing_ok=True)
    return count


def _sightings_in(path: Path) -> int:
    # Only an immutable file is read without writing anything, but that misses its journal.
    for mode in ("mode=ro", "immutable=1"):
        uri = f"{path.as_uri()}?{mode}"
        with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as db:
            return int(db.execute("SELECT count(*) FROM sightings").fetchone()[0])
    return 0


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except (sqlite3.Error, OSError, OverflowError) as error:
        raise LibraryError(f"cannot use the library {path}: {error}") from error
