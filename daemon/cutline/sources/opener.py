"""Opening whatever the user names as a source."""

import logging
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit
from urllib.request import url2pathname

from cutline.errors import SourceError
from cutline.page.markup import read_html
from cutline.page.snapshot import lone_image
from cutline.sources.browsers import find_browser
from cutline.sources.page import OpenPage
from cutline.sources.saved import ARCHIVE_SUFFIXES, HTML_SUFFIXES, read_file, read_saved_page

if TYPE_CHECKING:
    from cutline.sources.headless import Renderer

_log = logging.getLogger(__name__)


class Opener(ExitStack):
    """Opens sources one after another, sharing a browser among those that need one."""

    def __init__(self, *, render: bool) -> None:
        super().__init__()
        self._render = render

    def open(self, source: str) -> AbstractContextManager[OpenPage]:
        if source.lower().startswith(("http://", "https://")):
            return self._open_url(source)
        path = Path(url2pathname(urlsplit(source).path) if source.startswith("file:") else source)
        if path.name.lower().endswith(HTML_SUFFIXES + ARCHIVE_SUFFIXES):
            saved = read_saved_page(path)
            if self._renderer is not None:
                return self._renderer.saved(saved)
            return nullcontext(OpenPage(read_html(saved.html, saved.url), saved.image))
        return nullcontext(_open_image(path))

    def _open_url(self, url: str) -> AbstractContextManager[OpenPage]:
        if self._renderer is not None:
            return self._renderer.live(url)
        from cutline.sources.web import fetch_page  # aiohttp is slow to import.

        return fetch_page(url)

    @cached_property
    def _renderer(self) -> "Renderer | None":
        if not self._render:
            return None
        executable = find_browser()
        if executable is None:
            _log.warning("No Chromium, Chrome or Edge was found, so pages are read without layout.")
            return None
        from cutline.sources.headless import Renderer  # So is Playwright.

        return self.enter_context(Renderer(executable))


def _open_image(path: Path) -> OpenPage:
    from cutline.vision.decoding import is_image  # And Pillow.

    content = read_file(path)
    if not is_image(content):
        pages = ", ".join(HTML_SUFFIXES + ARCHIVE_SUFFIXES)
        raise SourceError(f"neither an image that Cutline reads nor a saved page ({pages})")
    return OpenPage(lone_image(path.resolve().as_uri()), lambda *_: content, asked=0)
