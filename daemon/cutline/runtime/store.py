"""The models folder. A model's own folder is either absent or complete."""

import logging
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import cast

from cutline.errors import ModelError
from cutline.records import Depth
from cutline.runtime.catalog import MODELS, needed
from cutline.runtime.checksums import verify, write_checksums
from cutline.runtime.model import Model
from cutline.settings import Settings

Progress = Callable[[str, int, int | None], None]
"""Is told a step's name, the bytes done, and the bytes in all where the step has a size."""


def _log_steps(step: str, done: int, total: int | None) -> None:
    if total is None:
        logging.getLogger(__name__).warning("%s; this happens once.", step)


class ModelStore:
    def __init__(self, settings: Settings) -> None:
        self.folder, self._threads = settings.models_folder, settings.threads
        self._opened: dict[type[Model], Model] = {}

    def location(self, model: type[Model]) -> Path:
        return self.folder / f"{model.NAME}-{model.REVISION[:12]}-v{model.RECIPE}"

    def missing(self, depth: Depth) -> list[type[Model]]:
        return [model for model in needed(depth) if not self.location(model).is_dir()]

    def open[AnyModel: Model](self, model: type[AnyModel]) -> AnyModel:
        """The same object each time."""
        if model not in self._opened:
            self._opened[model] = model(self.ensure(model), self._threads)
        return cast(AnyModel, self._opened[model])

    def ensure(self, model: type[Model], progress: Progress = _log_steps) -> Path:
        """The folder of a model, which is fetched and converted first if need be."""
        if not (target := self.location(model)).is_dir():
            try:
                _install_once(model, target, progress)
            except OSError as error:
                raise ModelError(
                    f"could not write the {model.NAME} model to {self.folder}: {error.strerror}. "
                    "Make room there, or set CUTLINE_MODELS to another folder."
                ) from error
            self._remove_outdated(target)
        verify(target)
        return target

    def ensure_all(self, depth: Depth, progress: Progress = _log_steps) -> None:
        for model in self.missing(depth):
            self.ensure(model, progress)

    def remove_all(self) -> None:
        for folder in self._of_any_version():
            shutil.rmtree(folder)

    def _remove_outdated(self, new: Path) -> None:
        current = {self.location(model).name for model in MODELS} | {new.name}
        for folder in self._of_any_version():
            if folder.name.removesuffix(".partial") not in current:
                # On Windows, an older daemon may still have its files open.
                shutil.rmtree(folder, ignore_errors=True)

    def _of_any_version(self) -> list[Path]:
        """And nothing else that the folder may hold."""
        names = "|".join(model.NAME for model in MODELS)
        ours = re.compile(rf"({names})-[0-9a-f.]+-v\d+(\.partial)?")
        return [folder for folder in self.folder.glob("*") if ours.fullmatch(folder.name)]


def _install_once(model: type[Model], target: Path, progress: Progress) -> None:
    # These take a second to import and serve the first run alone.
    from filelock import FileLock

    from cutline.runtime.download import download

    work = target.with_name(f"{target.name}.partial")
    downloads, converted = work / "downloads", work / "converted"
    target.parent.mkdir(parents=True, exist_ok=True)
    progress(f"Preparing {model.SOURCE}", 0, None)
    with FileLock(target.with_name(f".{target.name}.lock")):
        if target.is_dir():
            return  # Another process did it while this one waited.
        downloads.mkdir(parents=True, exist_ok=True)
        report = partial(progress, f"Downloading {model.SOURCE}")
        fields = iter(model.FILES.split())
        for checksum, size, name in zip(fields, fields, fields, strict=True):
            download(model, downloads / name, int(size), checksum, report)
        progress(f"Converting {model.SOURCE}", 0, None)
        shutil.rmtree(converted, ignore_errors=True)
        converted.mkdir()
        _convert(model.NAME, downloads, converted)
        write_checksums(converted)
        converted.rename(target)
        shutil.rmtree(work)


def _convert(name: str, downloads: Path, converted: Path) -> None:
    """In a process of its own, since no other way gives all of its memory back."""
    command = [sys.executable, "-P", "-m", "cutline.runtime.conversion", name]
    outcome = subprocess.run([*command, downloads, converted], capture_output=True)
    if outcome.returncode:
        last_line = outcome.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = last_line or "it was killed, maybe for want of memory"
        raise ModelError(f"could not convert the {name} model in {converted.parents[1]}: {cause}")
