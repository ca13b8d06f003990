"""A browser window on a virtual screen: the real context menu, and the demo."""

import os
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from cutline.demo.browser import extended_browser
from cutline.server import credentials
from cutline.sources.browsers import NO_CALLS_HOME
from tests.browser.desktop import key, windows, xdotool
from tests.browser.reader import ChromiumReader, figure, gap
from tests.support import CUTLINE, cutline, wait_until


@pytest.fixture
def reader(executable, daemon, screen):
    """With the extension as it is installed: only a click or a key lets it into a page."""
    with extended_browser(executable, headless=False, switches=NO_CALLS_HOME) as browser:
        browser.pair(credentials.pairing_code(daemon.port))
        browser.options.evaluate("chrome.storage.local.set({ sentences: false })")
        yield ChromiumReader(browser, browser.context.new_page())


def choose_from_menu(reader):
    """It leaves the pointer well below the click, where the item is."""
    x, y = reader.evaluate("[screenX + 200, screenY + outerHeight - innerHeight + 150]")
    before = windows()
    xdotool("mousemove", x, y, "click", 3)
    reader.wait_until(lambda: windows() - before)
    reader.pause(0.3)
    xdotool("mousemove", x + 60, y + 200, "sleep", 0.2, "key", "d")


def test_the_menu_describes_an_image_from_another_origin_unless_it_is_covered(reader, page_url):
    cover = "<div id=cover style='position:fixed;inset:190px 0 0;background:url(rocket.jpg)'></div>"
    reader.tab.goto(page_url(f"<img src=CDN/chelsea.png>{cover}"))
    choose_from_menu(reader)
    reader.wait_to_read("plain view", "#status")
    reader.evaluate("cover.remove()")
    reader.wait_to_read(" cat")


def test_the_menu_describes_what_was_clicked_and_not_what_lies_under_its_item(reader, page_url):
    def open_page(style="", content=""):
        block = (
            "<div style='width:450px;height:280px;background:url({}) 0/cover;{}'>{}</div>".format
        )
        reader.tab.goto(page_url(block("chelsea.png", style, content) + block("rocket.jpg", style, "")))  # fmt: skip
        choose_from_menu(reader)

    for content in ("", "<h2>Pets</h2>", "<a href=# style='display:block;height:100%'></a>"):
        open_page(content=content)
        reader.wait_to_read(" cat")
    open_page(style="user-select:none")
    assert "Right-click it once more" in reader.notice()
    choose_from_menu(reader)
    reader.wait_to_read(" cat")


def test_the_keys_step_through_the_images_and_move_the_focus_to_and_from_the_panel(
    reader, page_url
):
    panel = "chrome.extension.getViews().some((v) => v.location.href.includes('panel') && v.document.hasFocus())"
    reader.tab.goto(page_url(figure("CDN/chelsea.png") + gap() + figure("CDN/rocket.jpg")))
    reader.pause(0.5)
    xdotool("mousemove", 700, 500, "click", 1)
    for pressed, heard in (("j", " cat"), ("j", " rocket"), ("k", " cat")):
        key(f"alt+shift+{pressed}")
        reader.wait_to_read(heard)
    for _ in range(2):
        xdotool("mousemove", 700, 800, "click", 1)
        reader.wait_until(lambda: not reader.browser.options.evaluate(panel))
        key("alt+shift+l")
        reader.wait_until(lambda: reader.browser.options.evaluate(panel))
    reader.pause(0.5)
    key("alt+shift+j")
    reader.wait_to_read(" rocket")
    reader.wait_until(lambda: reader.in_card("document.hasFocus()"))

    key("alt+shift+l")
    reader.wait_until(lambda: reader.browser.options.evaluate(panel))
    reader.pause(1)
    key("Tab", "Tab", "Return")
    reader.wait_to_read(" cat")
    reader.wait_until(lambda: reader.in_card("document.hasFocus()"))


def test_giving_up_some_access_leaves_the_daemon_and_the_listed_sites(reader, page_url):
    settings = reader.browser.options

    def allowing(act, origin):
        """Presses Allow in the browser's own prompt, if one comes."""
        has = f"chrome.permissions.contains({{ origins: ['{origin}'] }})"
        act()
        reader.pause(2)  # A prompt ignores keys at first.
        if not settings.evaluate(has):
            key("Tab", "space")
        reader.wait_until(lambda: settings.evaluate(has))

    def expect_annotated():
        reader.tab.bring_to_front()
        reader.tab.goto(page_url(figure("chelsea.png")).replace("//", "//my.news."))
        reader.wait_to_hear(" cat")
        settings.bring_to_front()

    settings.bring_to_front()
    for site in ("news.localhost", "my.news.localhost"):
        settings.get_by_label("Site", exact=True).fill(site)
        allowing(settings.get_by_role("button", name="Add").click, f"*://*.{site}/*")
        expect(settings.locator("#sites")).to_contain_text(site)
    access, listed = settings.get_by_label("Allow access to all sites"), "*://*.my.news.localhost/*"
    allowing(settings.get_by_label("Remove news.localhost").click, listed)
    expect_annotated()
    allowing(access.click, "<all_urls>")
    allowing(access.click, listed)
    assert settings.evaluate("chrome.permissions.getAll()")["origins"] == [listed]
    expect_annotated()

    settings.evaluate(f"chrome.permissions.remove({{ origins: ['{listed}'] }})")
    allowing(settings.get_by_label("Allow my.news.localhost").click, listed)
    expect(settings.get_by_label("Allow my.news.localhost")).to_be_hidden()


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
