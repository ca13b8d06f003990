"""Opening whatever the user names as a source."""

import logging
import re
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cutline.errors import SourceError
from cutline.page.markup import read_html
from cutline.page.snapshot import lone_image
from cutline.sources.browsers import find_browser
from cutline.sources.listing import WARC_SUFFIXES, is_web_address, path_of
from cutline.sources.page import OpenPage
from cutline.sources.saved import PAGE_SUFFIXES, read_file, read_saved_page

if TYPE_CHECKING:
    from cutline.sources.headless import Renderer

_log = logging.getLogger(__name__)

_HTML_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^<]*)*<(?:!doctype\s+html|html)\b", re.I)


class Opener(ExitStack):
    """Opens sources one after another, sharing a browser among those that need one."""

    def __init__(self, *, render: bool) -> None:
        super().__init__()
        self._render = render

    def open(self, source: str) -> AbstractContextManager[OpenPage]:
        if is_web_address(source):
            return self._open_url(source)
        path = path_of(source)
        if path.is_dir() or path.name.lower().endswith(WARC_SUFFIXES):
            raise SourceError("this is many pages; `cutline describe` takes folders and WARC files")
        if not path.name.lower().endswith(PAGE_SUFFIXES) and (image := _open_image(path)):
            return nullcontext(image)
        saved = read_saved_page(path)
        if self._renderer is not None:
            return self._renderer.saved(saved)
        return nullcontext(OpenPage(read_html(saved.html, saved.url), saved.image))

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


def _open_image(path: Path) -> OpenPage | None:
    """None for a page under another name, as wget saves "index.php?page=2"."""
    from cutline.vision.formats import is_image  # And Pillow.

    content = read_file(path)
    if _HTML_START.match(content, 0, 4096):
        return None
    if not is_image(content):
        pages = ", ".join(PAGE_SUFFIXES)
        raise SourceError(f"neither an image that Cutline reads nor a saved page ({pages})")
    return OpenPage(lone_image(path.resolve().as_uri()), lambda *_: content, asked=0)
