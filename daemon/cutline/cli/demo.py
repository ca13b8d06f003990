"""cutline demo"""

import os
import subprocess
import sys
import time
import webbrowser
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from playwright.sync_api import Error as BrowserError

from cutline import folders
from cutline.cli import describe
from cutline.cli.arguments import parser
from cutline.cli.console import complain
from cutline.cli.progress import fetch_missing_models
from cutline.demo.browser import ExtendedBrowser, extended_browser
from cutline.demo.site import served, write_site
from cutline.engine import Engine
from cutline.errors import CutlineError
from cutline.server import client, credentials
from cutline.sources.browsers import NO_CALLS_HOME, find_browser


def run(options: Namespace) -> int:
    fetch_missing_models(Engine(), "facets")
    page = write_site(folders.home() / "demo")
    executable = find_browser()
    if not _has_display():
        complain("there is no display, so the demo is printed")
    elif executable is None:
        complain("no Chromium was found to load the extension in, so the demo is printed")
    else:
        window = extended_browser(executable, headless=False, switches=NO_CALLS_HOME)
        with suppress(BrowserError), window as browser:
            _show(browser, page)
            return 0
        complain("this browser loads no extension from the command line, so the demo is printed")
    return _print(page)


def _has_display() -> bool:
    is_named = os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    return bool(is_named) or sys.platform in ("darwin", "win32")


def _show(browser: ExtendedBrowser, page: Path) -> None:
    with _daemon() as port, served(page.parent) as url:
        browser.pair(credentials.pairing_code(port))
        tab = browser.context.new_page()
        tab.goto(url)
        browser.press_toolbar_button(tab)
        for other in browser.context.pages:
            if other != tab:
                other.close()
        complain("the demo is open in the browser; close its window to end it")
        with suppress(BrowserError):
            while browser.context.pages:
                browser.context.pages[0].wait_for_event("close", timeout=0)


@contextmanager
def _daemon() -> Iterator[int]:
    """The port of the user's daemon, or of one that lasts as long as the demo."""
    if port := client.running_port():
        yield port
        return
    command = [sys.executable, "-m", "cutline", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            while (port := client.running_port()) is None:
                if process.poll() is not None:
                    raise CutlineError("the daemon did not start; `cutline serve` will say why")
                time.sleep(0.1)
            yield port
        finally:
            process.terminate()


def _print(page: Path) -> int:
    report = page.with_name("annotated.html")
    status = describe.run(parser().parse_args(["describe", str(page), "--html", str(report)]))
    print(f"The annotated page is {report}")
    if _has_display():
        webbrowser.open(report.as_uri())
    return status
