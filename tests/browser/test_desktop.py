"""A browser window on a virtual screen: the real context menu, and the demo."""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress

import pytest
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import expect

from cutline.demo.browser import extended_browser
from cutline.demo.site import served
from cutline.server import credentials
from tests.browser.reader import Reader, figure
from tests.support import CUTLINE, PROSE, cutline, wait_until

needs_screen = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)


@pytest.fixture
def screen(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        yield
        server.terminate()


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True).stdout


def choose_from_menu(reader):
    x, y = reader.tab.evaluate("[screenX + 200, screenY + outerHeight - innerHeight + 150]")
    before = set(xdotool("search", "--onlyvisible", "--name", "").split())
    xdotool("mousemove", x, y, "click", 3)
    reader.wait_until(
        lambda: set(xdotool("search", "--onlyvisible", "--name", "").split()) - before
    )
    reader.tab.wait_for_timeout(300)
    xdotool("key", "d")
    return reader.card()


@needs_screen
def test_the_menu_describes_an_image_from_another_origin_unless_it_is_covered(
    executable, daemon, site, screen
):
    with served(site) as url, extended_browser(executable, headless=False) as browser:
        browser.pair(credentials.pairing_code(daemon.port))
        cover = (
            "<div id=cover style='position:fixed;inset:200px 0 0;background:url(rocket.jpg)'></div>"
        )
        (site / "foreign.html").write_text(
            f"<!doctype html><img src={url}chelsea.png>{cover}{PROSE}"
        )
        reader = Reader(browser, browser.context.new_page())
        # The extension has no standing permission for this name; only the click gives it one.
        reader.tab.goto(f"{url.replace('127.0.0.1', 'localhost')}foreign.html")
        card = choose_from_menu(reader)
        expect(card.locator("#status")).to_contain_text("plain view")

        reader.escape_card()
        reader.tab.evaluate("cover.remove()")
        expect(reader.press_chip("img").locator("#summary")).to_contain_text(" cat")


@needs_screen
def test_the_keys_step_through_the_images_and_open_the_panel(executable, daemon, page_url, screen):
    with extended_browser(executable, headless=False) as browser:
        browser.pair(credentials.pairing_code(daemon.port))
        reader = Reader(browser, browser.context.new_page())
        gap = "<div style='height:1500px'></div>"
        reader.tab.goto(page_url(figure("CDN/chelsea.png") + gap + figure("CDN/rocket.jpg")))
        reader.tab.wait_for_timeout(500)
        xdotool("mousemove", 900, 500, "click", 1, "key", "alt+shift+j")
        for heard, key in (("1 of 2.*cat", "j"), ("2 of 2.*rocket", "k"), ("1 of 2", "l")):
            reader.wait_until(lambda heard=heard: re.search(heard, announcement(reader)))
            xdotool("key", f"alt+shift+{key}")
        panels = "chrome.runtime.getContexts({ contextTypes: ['SIDE_PANEL'] })"
        assert len(reader.wait_until(lambda: browser.options.evaluate(panels))) == 1


def announcement(reader):
    with suppress(BrowserError):  # One card gives way to the next.
        return reader.card().evaluate("document.getElementById('announcement')?.textContent ?? ''")
    return ""


@needs_screen
def test_the_demo_opens_in_a_browser_and_cleans_up_after_itself(
    executable, models, screen, tmp_path
):
    home = {"CUTLINE_HOME": str(tmp_path)}
    with subprocess.Popen(
        [*CUTLINE, "demo"], env={**os.environ, **home}, stderr=subprocess.PIPE, text=True
    ) as demo:
        try:
            assert "the demo is open in the browser" in demo.stderr.readline()
            wait_until(lambda: xdotool("search", "--name", "A day in five pictures"))
            assert cutline("status", **home).returncode == 0
            demo.send_signal(signal.SIGINT)
            assert demo.wait(30) == 130
            assert "Traceback" not in demo.stderr.read()
        finally:
            demo.kill()
    assert cutline("status", **home).returncode == 1


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_the_demo_prints_and_writes_a_page(executable, models, tmp_path):
    result = cutline(
        "demo", DISPLAY="", WAYLAND_DISPLAY="", CUTLINE_HOME=str(tmp_path), COLUMNS="200"
    )
    assert result.returncode == 0
    for expected in (
        "Stefan van der Walt",
        "An espresso and a spoon",
        "The photo below shows",
        "Eileen Collins (caption)",
        "spacesuit (pixels)",
    ):
        assert expected in result.stdout
    assert (tmp_path / "demo" / "annotated.html").read_text("utf-8").count('<img src="data:') == 5
