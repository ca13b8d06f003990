"""Opening whatever the user names as a source."""

import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from cutline.errors import SourceError
from cutline.page.markup import read_html
from cutline.page.snapshot import lone_image
from cutline.sources.browsers import find_browser
from cutline.sources.listing import is_archive, is_web_address, path_of
from cutline.sources.page import OpenPage, SavedPage, is_html
from cutline.sources.saved import PAGE_SUFFIXES, read_file, read_saved_page
from cutline.sources.unread import check_has_content, why_not_file

if TYPE_CHECKING:
    from cutline.sources.headless import Renderer

_log = logging.getLogger(__name__)


class Opener(ExitStack):
    """Opens sources one after another, sharing a browser among those that need one."""

    def __init__(self, *, render: bool) -> None:
        super().__init__()
        self._render = render

    def open(self, source: str, root: str | None = None) -> AbstractContextManager[OpenPage]:
        """`root` is the folder whose files a saved page may use, if not its own."""
        if is_web_address(source):
            return self._open_url(source)
        path = path_of(source)
        if path.is_dir() or is_archive(path):
            raise SourceError("this is many pages; `cutline describe` takes folders and WARC files")
        if not path.name.lower().endswith(PAGE_SUFFIXES) and (image := _open_image(path)):
            return nullcontext(image)
        return self._open_saved(read_saved_page(path, path_of(root) if root else path.parent))

    @contextmanager
    def _open_saved(self, saved: SavedPage) -> Iterator[OpenPage]:
        with (
            self._renderer.saved(saved)
            if self._renderer is not None
            else nullcontext(saved.opened(read_html(saved.html, saved.url)))
        ) as page:
            if not page.snapshot.pictures:
                # A browser's snapshot holds no scripts.
                source = read_html(saved.html, saved.url) if self._renderer else page.snapshot
                check_has_content(source)
            yield page

    def _open_url(self, url: str) -> AbstractContextManager[OpenPage]:
        if self._renderer is not None:
            return self._renderer.live(url)
        from cutline.sources.web import fetch_page  # aiohttp is slow to import.

        return fetch_page(url)

    @cached_property
    def _renderer(self) -> Renderer | None:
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

    try:
        content = read_file(path)
    except SourceError as error:  # Its size is beside the point.
        raise SourceError((path.is_file() and why_not_file(path.name)) or str(error)) from error
    if is_html("", content):
        return None
    if not is_image(content):
        pages = ", ".join(PAGE_SUFFIXES)
        unknown = f"neither an image that Cutline reads nor a saved page ({pages})"
        raise SourceError(why_not_file(path.name) or unknown)
    return OpenPage(lone_image(path.resolve().as_uri()), lambda *_: content, asked=0)
