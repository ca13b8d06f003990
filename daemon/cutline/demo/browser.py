"""A browser with the extension loaded and paired."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import BrowserContext, Page, sync_playwright
from playwright.sync_api import Error as BrowserError

from cutline import folders
from cutline.sources.browsers import can_sandbox, environment_with

_START_MS = 20_000


@dataclass(frozen=True)
class ExtendedBrowser:
    context: BrowserContext
    options: Page
    """The extension's own page. Unlike its worker, the browser never stops it."""

    def pair(self, code: str) -> None:
        self.options.get_by_label("Pairing code").fill(code)
        self.options.get_by_role("button", name="Connect").click()
        self.options.get_by_text("Paired.").wait_for()

    def command(self, tab: Page, command: dict[str, object], frame: int | None = None) -> None:
        """Does what the toolbar button or the menu item does."""
        tab.bring_to_front()
        self.options.evaluate(
            """async ([command, frame]) => {
              const { run } = await import("/background/commands.js");
              const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
              await run(tab, frame ?? undefined, command);
            }""",
            [command, frame],
        )

    def press_toolbar_button(self, tab: Page) -> None:
        self.command(tab, {"toggle": True})


@contextmanager
def extended_browser(
    executable: str,
    *,
    headless: bool,
    extension: Path | None = None,
    profile: Path | None = None,
    switches: Sequence[str] = (),
) -> Iterator[ExtendedBrowser]:
    """Raises Playwright's Error if the browser will not start, or will not load the extension."""
    folder = extension or folders.shipped("extension")
    loading = f"--disable-extensions-except={folder}", f"--load-extension={folder}"
    with sync_playwright() as driver, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        context = driver.chromium.launch_persistent_context(
            profile or scratch,
            executable_path=executable,
            headless=headless,
            no_viewport=True,
            chromium_sandbox=can_sandbox(),
            args=[*loading, "--window-size=1280,900", *switches],
            env=environment_with(scratch),
        )
        with context:
            # The extension opens this page when it is installed.
            for _ in range(_START_MS // 100):
                if found := [page for page in context.pages if page.url.endswith("welcome.html")]:
                    break
                context.pages[0].wait_for_timeout(100)
            else:
                raise BrowserError("the extension was not loaded")
            found[0].goto(found[0].url.replace("welcome/welcome", "options/options"))
            yield ExtendedBrowser(context, found[0])
