"""The file of `--resume`: JSON lines that a later run goes on from."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import msgspec

from cutline.errors import UsageError
from cutline.records import Depth, PageDescription
from cutline.runtime.manifest import revisions
from cutline.sources.listing import Source

_LINE_START = b'{"source":'


class _Header(msgspec.Struct):
    source: str
    error: str | None
    models: dict[str, str]


class Journal:
    """A source that failed is tried again, and its failure is written only once."""

    def __init__(self, path: Path, depth: Depth) -> None:
        self._path = path
        self._done: Counter[str] = Counter()
        self._failed: set[str] = set()
        with path.open("a+b") as file:
            file.seek(0)
            whole = 0
            for line in file:
                if not line.endswith(b"\n") and _LINE_START.startswith(line[: len(_LINE_START)]):
                    file.truncate(whole)  # The earlier run was stopped in the middle of it.
                    break
                self._note(line, depth)
                whole += len(line)

    def remaining(self, sources: Iterable[Source]) -> list[Source]:
        """An archive may hold one address several times."""
        left = []
        for source in sources:
            self._done[source.name] -= 1
            if self._done[source.name] < 0:
                left.append(source)
        return left

    def add(self, page: PageDescription) -> None:
        if not (page.error and page.source in self._failed):
            with self._path.open("ab") as file:
                file.write(msgspec.json.encode(page) + b"\n")

    def _note(self, line: bytes, depth: Depth) -> None:
        try:
            header = msgspec.json.decode(line, type=_Header)
        except ValueError as error:
            raise UsageError(f"--resume {self._path}: not Cutline's JSON lines") from error
        if header.error:
            self._failed.add(header.source)
        elif header.models.keys() != revisions(depth).keys():
            raise UsageError(f"--resume {self._path}: it was begun at another depth than {depth}")
        else:
            self._done[header.source] += 1
