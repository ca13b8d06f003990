"""The files that a saved page may use: those of a built site, a mirror, or its own folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname


class SiteFolder:
    def __init__(self, root: Path, folder: Path) -> None:
        """`folder` is the page's. Both are without links."""
        self._root, self._folder = root, folder

    def may_hold(self, url: str) -> bool:
        """Whether any file here could stand for an address."""
        host = url.partition("//")[2].partition("/")[0]
        return url.startswith("file:///") or host in self._hosts

    def path_for(self, url: str) -> Path | None:
        if not self.may_hold(url):
            return None
        inside = os.path.join(self._root, "")  # noqa: PTH118
        with suppress(OSError, ValueError):
            for name in map(os.path.normpath, self._names_for(url)):
                # Checked as written before it is touched, and again once links are followed.
                if name.startswith(inside) and os.path.isfile(name):  # noqa: PTH113, for speed.
                    path = Path(name)
                    return path if path.resolve().is_relative_to(self._root) else None
        return None

    def locate(self, url: str) -> str:
        path = self.path_for(url)
        is_as_written = path is None or url.startswith(path.as_uri())
        return url if path is None or is_as_written else path.as_uri()

    @cached_property
    def _tops(self) -> list[Path]:
        """The site's own top is somewhere from the root down to the page."""
        below = self._folder.relative_to(self._root).parts
        return [self._root.joinpath(*below[:depth]) for depth in range(len(below) + 1)]

    @cached_property
    def _hosts(self) -> dict[str, Path]:
        """wget gives each host a folder."""
        folders = self._tops
        if len(folders) > 1:
            with suppress(OSError):
                folders = [*folders, *self._root.iterdir()]
        return {folder.name: folder for folder in folders if "." in folder.name}

    def _names_for(self, url: str) -> Iterator[str]:
        parts = urlsplit(url)
        tops = [self._hosts[parts.netloc]] if parts.netloc else self._tops
        names = [f"{top}{unquote(parts.path)}" for top in tops]
        for name in names if parts.netloc else (url2pathname(parts.path), *names):
            if parts.query:  # wget makes it part of the file's name.
                yield f"{name}?{unquote(parts.query)}"
            yield name
