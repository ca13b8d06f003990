"""A browser with the extension loaded and paired."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import BrowserContext, Page, Worker, sync_playwright

from cutline import folders
from cutline.sources.browsers import can_sandbox

_START_MS = 10_000


@dataclass(frozen=True)
class ExtendedBrowser:
    context: BrowserContext
    background: Worker

    def pair(self, code: str) -> Page:
        """Fill in the page that the extension opens when it is installed."""
        pages = (page for page in self.context.pages if page.url.endswith("options.html"))
        options = next(pages, None) or self.context.new_page()
        options.goto(self.background.url.replace("background/main.js", "options/options.html"))
        options.get_by_label("Pairing code").fill(code)
        options.get_by_role("button", name="Connect").click()
        options.get_by_text("Connected").wait_for()
        return options

    def press_toolbar_button(self, tab: Page) -> None:
        tab.bring_to_front()
        self.background.evaluate(
            "async () => chrome.action.onClicked.dispatch("
            "(await chrome.tabs.query({ active: true, lastFocusedWindow: true }))[0])"
        )


@contextmanager
def extended_browser(
    executable: str, *, headless: bool, extension: Path | None = None, flags: Sequence[str] = ()
) -> Iterator[ExtendedBrowser]:
    """Raises Playwright's Error if the browser will not start, or will not load the extension."""
    folder = extension or folders.shipped("extension")
    with sync_playwright() as driver, TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        context = driver.chromium.launch_persistent_context(
            profile,
            executable_path=executable,
            headless=headless,
            no_viewport=True,
            chromium_sandbox=can_sandbox(),
            args=[
                f"--disable-extensions-except={folder}",
                f"--load-extension={folder}",
                "--window-size=1280,900",
                *flags,
            ],
        )
        with context:
            workers = context.service_workers or [
                context.wait_for_event("serviceworker", timeout=_START_MS)
            ]
            yield ExtendedBrowser(context, workers[0])
