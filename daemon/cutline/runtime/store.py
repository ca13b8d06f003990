"""The models folder. A model's own folder is either absent or complete."""

import logging
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from cutline import folders
from cutline.errors import ModelError
from cutline.records import Depth
from cutline.runtime.manifest import manifest, needed
from cutline.runtime.seal import check_seal, write_seal

Progress = Callable[[str, int, int | None], None]
"""Is told a step's name, the bytes done, and the bytes in all where the step has a size."""

# Part of each folder's name. Raise it when a recipe's output changes.
_RECIPE_VERSION = 1


def _log_steps(step: str, done: int, total: int | None) -> None:
    if total is None:
        logging.getLogger(__name__).warning("%s; this happens once.", step)


def location(name: str) -> Path:
    return folders.models() / f"{name}-{manifest()[name].revision[:12]}-v{_RECIPE_VERSION}"


def missing(depth: Depth) -> list[str]:
    return [name for name in needed(depth) if not location(name).is_dir()]


def remove_all() -> None:
    """Of any version, and nothing else that the folder may hold."""
    for name in manifest():
        for folder in folders.models().glob(f"{name}-*-v[0-9]*"):
            shutil.rmtree(folder)


def ensure(name: str, progress: Progress = _log_steps) -> Path:
    """The folder of a model, which is fetched and converted first if need be."""
    target = location(name)
    if not target.is_dir():
        try:
            _install_once(name, target, progress)
        except OSError as error:
            raise ModelError(
                f"could not write the {name} model to {target.parent}: {error.strerror}. "
                "Make room there, or set CUTLINE_MODELS to another folder."
            ) from error
    check_seal(target)
    return target


def _install_once(name: str, target: Path, progress: Progress) -> None:
    # These take a second to import and serve the first run alone.
    from filelock import FileLock

    from cutline.runtime.download import download

    model = manifest()[name]
    work = target.with_name(f"{target.name}.partial")
    downloads, converted = work / "downloads", work / "converted"
    target.parent.mkdir(parents=True, exist_ok=True)
    progress(f"Preparing {model.source}", 0, None)
    with FileLock(target.with_name(f".{target.name}.lock")):
        if target.is_dir():
            return  # Another process did it while this one waited.
        downloads.mkdir(parents=True, exist_ok=True)
        for file in model.files:
            advance = partial(_report, progress, f"Downloading {model.source}", file.size)
            download(model, file, downloads, advance)
        progress(f"Converting {model.source}", 0, None)
        shutil.rmtree(converted, ignore_errors=True)
        converted.mkdir()
        _convert(name, downloads, converted)
        write_seal(converted)
        converted.rename(target)
        shutil.rmtree(work)


def _convert(name: str, downloads: Path, converted: Path) -> None:
    """In a process of its own, since no other way gives all of its memory back."""
    command = [
        sys.executable,
        "-P",
        "-m",
        "cutline.runtime.recipes",
        name,
        str(downloads),
        str(converted),
    ]
    outcome = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if outcome.returncode:
        cause = (
            outcome.stderr.strip().rpartition("\n")[2] or "it was killed, maybe for want of memory"
        )
        raise ModelError(f"could not convert the {name} model in {converted.parents[1]}: {cause}")


def _report(progress: Progress, step: str, total: int, done: int) -> None:
    progress(step, done, total)
