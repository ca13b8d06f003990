"""The file of `--resume`: JSON lines that a later run goes on from.

The lines are the plain records. What they answer is in a second file, FILE.resume: the request,
and a note on each line. Version 0.2.0 wrote no notes, so a line without one is judged by itself.
"""

import hashlib
import os
from collections import Counter, defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, replace

from cutline.bulk.jobs import Work
from cutline.errors import UsageError
from cutline.records import Depth, PageDescription
from cutline.sources.listing import Source, as_unicode, path_of

_DIFFERENCES = {
    "depth": "at another depth",
    "labels": "with other --labels",
    "ask": "with another --ask",
    "render": "with another choice of --no-render",
    "root": "with another --root",
}

Stamps = dict[str, tuple[int, int] | None]
"""Each file's size and time of change, or None if it is missing."""


class _Asked(Struct, tag="request"):
    depth: Depth
    labels: tuple[str, ...]
    ask: str | None
    render: bool
    root: str | None = None


class _Line(PageDescription, kw_only=True):
    """Another program's JSON may have a source too, but not all these."""

    error: str | None
    models: dict[str, str]


class _Note(Struct, tag="note"):
    source: str
    """The same whatever path leads to it."""
    files: Stamps
    """The source's own, and those of its images."""
    address: str | None
    """Under which the library would have it; None if it has no content image."""
    digest: str = ""
    """Of its line."""


class Journal:
    """A source is read again if it failed or has changed, but no line is written twice."""

    def __init__(self, path: Path, work: Work, root: str | None = None) -> None:
        self._path, self._notes_path = path, path.with_name(f"{path.name}.resume")
        self._asked = _Asked(
            **asdict(work.request), render=work.render, root=root and _canonical(root)
        )
        self._failed: set[str] = set()
        self._unnoted: defaultdict[str, deque[_Note]] = defaultdict(deque)
        self._expected: deque[_Note] = deque()
        self._done = self._read()

    def remaining(self, sources: Iterable[Source], kept: Collection[str] | None) -> list[Source]:
        """Their records must be added in turn. With `kept`, those that the library lacks too."""
        left = []
        for identity, source in _identified(sources).items():
            begun = _Note(identity, _stamps([source.location]), source.address)
            note = self._done.get(identity) or self._adopted(source, begun)
            is_kept = kept is None or (note and (note.address is None or note.address in kept))
            if not (note and is_kept and note.files == _stamps(note.files)):
                left.append(source)
                self._expected.append(begun)
        return left

    def add(self, page: PageDescription) -> None:
        begun = self._expected.popleft()
        if page.error:
            is_new = _canonical(page.source) not in self._failed
        else:
            note = _completed(begun, page, msgspec.json.encode(page))
            earlier = self._done.get(begun.source)
            is_new = earlier is None or earlier.digest != note.digest
            _append(self._notes_path, note)  # First, since a note without its line is passed over.
        if is_new:
            _append(self._path, page)

    def _read(self) -> dict[str, _Note]:
        lines = [line for line, _ in _lines(self._notes_path, _Asked | _Note, b'{"type":')]
        begun_with = next((line for line in lines if isinstance(line, _Asked)), None)
        notes = [note for note in lines if isinstance(note, _Note)]
        # Two sources can have the same line, as two captures of one page do.
        owners: defaultdict[str, dict[str, None]] = defaultdict(dict)
        for note in notes:
            owners[note.digest][note.source] = None
        present = set()
        for page, line in _lines(self._path, _Line, b'{"source":'):
            if page.error:
                self._failed.add(_canonical(page.source))
            elif begun_with and (waiting := owners[digest := _digest(line)]):
                self._check(begun_with)
                del waiting[owner := next(iter(waiting))]
                present.add((owner, digest))
            else:
                self._check(_shown_by(page, self._asked))
                note = _completed(_Note(_canonical(page.source), {}, page.source), page, line)
                self._unnoted[note.source].append(note)
        with self._path.open("ab"):
            self._last_written = self._path.stat().st_mtime_ns
        if not present:
            self._notes_path.write_bytes(msgspec.json.encode(self._asked) + b"\n")
        return {note.source: note for note in notes if (note.source, note.digest) in present}

    def _check(self, begun_with: _Asked) -> None:
        for name, difference in _DIFFERENCES.items():
            if getattr(begun_with, name) != getattr(self._asked, name):
                raise UsageError(
                    f"--resume {self._path}: it was begun {difference}; "
                    "give the same options as then, or another file"
                )

    def _adopted(self, source: Source, begun: _Note) -> _Note | None:
        """A note on a line that had none. A file that is newer than the lines has changed."""
        if not (waiting := self._unnoted.get(_canonical(source.name))):
            return None
        line = waiting.popleft()
        stamps, written = line.files | begun.files, self._last_written
        files = {name: None if x and x[1] > written else x for name, x in stamps.items()}
        note = _Note(begun.source, files, line.address and begun.address, line.digest)
        _append(self._notes_path, note)
        self._done[note.source] = note
        return note


def _identified(sources: Iterable[Source]) -> dict[str, Source]:
    captures: Counter[tuple[str, str]] = Counter()
    found: dict[str, Source] = {}
    for source in sources:
        identity = _canonical(source.name)
        if source.offset is not None:  # An archive may hold one address several times.
            captures[capture := (source.location, source.name)] += 1
            identity = f"{_canonical(source.location)} {source.name} {captures[capture]}"
        found.setdefault(identity, source)
    return found


def _shown_by(page: PageDescription, asked: _Asked) -> _Asked:
    """The request of a line without a note: the given one, but for what the line contradicts."""
    seen = [image for image in page.images if image.type]
    is_full = any("SmolVLM" in model for model in page.models)
    depth: Depth = "full" if is_full else "facets" if page.models else "captions"
    labels = {region.label for image in seen for region in image.regions}
    has_answers = any(image.answer is not None for image in seen)
    is_listed, is_asked = labels <= set(asked.labels), not seen or has_answers == bool(asked.ask)
    labels_shown, ask = asked.labels if is_listed else (), asked.ask if is_asked else ""
    return replace(asked, depth=depth, labels=labels_shown, ask=ask)


def _completed(begun: _Note, page: PageDescription, line: bytes) -> _Note:
    content = [image.url for image in page.images if image.role == "content"]
    files = _stamps(url for url in content if url.startswith("file:")) | begun.files
    return _Note(begun.source, files, begun.address if content else None, _digest(line))


def _digest(line: bytes) -> str:
    """Whatever name its source was given by, and whatever fields a later record has gained."""
    unnamed = msgspec.json.decode(line) | {"source": ""}
    return hashlib.sha256(msgspec.json.encode(unnamed)).hexdigest()[:32]


def _canonical(name: str) -> str:
    """One name for a file. An address stays as it is."""
    with suppress(ValueError):
        if name.startswith("file:") or "://" not in name:
            return as_unicode(os.path.realpath(path_of(name)))
    return name


def _stamps(names: Iterable[str]) -> Stamps:
    stamps: Stamps = {}
    for name in (name for name in map(_canonical, filter(None, names)) if "://" not in name):
        stamps[name] = None
        with suppress(OSError, ValueError):
            status = Path(name).stat()
            stamps[name] = (status.st_size, status.st_mtime_ns)
    return stamps


def _lines(path: Path, kind: Any, start: bytes) -> Iterator[tuple[Any, bytes]]:
    """Mends the last line, if a run was stopped in it. Leaves any other kind of file alone."""
    if not path.exists():
        return
    with path.open("r+b") as file:
        for line in file:
            try:
                yield msgspec.json.decode(line, type=kind), line
            except ValueError as error:
                is_cut = not line.endswith(b"\n") and not isinstance(error, msgspec.ValidationError)
                if not (is_cut and start.startswith(line[: len(start)])):
                    raise UsageError(f"--resume: {path} is not Cutline's JSON lines") from error
                file.truncate(file.tell() - len(line))
            else:
                if not line.endswith(b"\n"):
                    file.write(b"\n")


def _append(path: Path, record: object) -> None:
    with path.open("ab") as file:
        file.write(msgspec.json.encode(record) + b"\n")
