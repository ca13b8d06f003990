"""The checksum of each file in a model's folder, by which damage is found."""

import hashlib
from pathlib import Path

import msgspec

from cutline.errors import ModelError

_NAME = "seal.json"


def damaged(path: Path, folder: Path) -> ModelError:
    return ModelError(
        f"{path} is damaged. Delete the folder {folder}, and it will be fetched again."
    )


def write_checksums(folder: Path) -> None:
    files = (path for path in folder.rglob("*") if path.is_file())
    known = {p.relative_to(folder).as_posix(): (p.stat().st_size, checksum_of(p)) for p in files}
    (folder / _NAME).write_bytes(msgspec.json.encode(known))


def verify(folder: Path, *, thoroughly: bool = False) -> None:
    """Sizes show a cut or missing file at no cost. Only `thoroughly` reads the files."""
    if not (folder / _NAME).exists():
        return
    try:
        known = msgspec.json.decode((folder / _NAME).read_bytes(), type=dict[str, tuple[int, str]])
    except ValueError as error:
        raise damaged(folder / _NAME, folder) from error
    for name, (size, checksum) in known.items():
        path = folder / name
        is_whole = path.is_file() and path.stat().st_size == size
        if not is_whole or (thoroughly and checksum_of(path) != checksum):
            raise damaged(path, folder)


def checksum_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
