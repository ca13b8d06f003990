"""After `cutline install`, each browser starts the daemon and pairs with it by itself."""

import sys

import pytest
from playwright.sync_api import expect

from cutline.demo.browser import extended_browser
from cutline.installation import extension
from cutline.server import client, credentials
from tests.browser.firefox import extended_firefox
from tests.browser.reader import ChromiumReader, figure
from tests.support import cutline, kept_pages

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's folders")


def test_chromium_starts_the_daemon_until_it_is_uninstalled(executable, user_home, page_url):
    (profile := user_home / ".config" / "chromium").mkdir(parents=True)
    cutline("install")
    options = {"extension": extension.installed_folder(), "profile": profile}
    with extended_browser(executable, headless=True, **options) as browser:
        expect(browser.options.locator("#status")).to_contain_text("Connected")
        reader = ChromiumReader(browser, browser.context.new_page())
        reader.tab.goto(page_url(figure("chelsea.png")).replace("localhost", "127.0.0.1"))
        reader.toggle()
        reader.wait_to_hear(" cat")
        client.stop(client.running_port())
        reader.tab.evaluate("cat.src = 'rocket.jpg'")
        reader.wait_to_hear(" rocket")

        cutline("uninstall")
        browser.options.reload()
        expect(browser.options.locator("#status")).to_contain_text("was uninstalled")
        reader.tab.reload()
        reader.toggle()
        reader.wait_until(lambda: "was uninstalled" in reader.notice())


def test_firefox_starts_the_daemon_and_keeps_a_covered_image_from_its_menu(user_home, page_url):
    cutline("install")
    with extended_firefox(extension.installed_folder()) as reader:
        reader.wait_until(lambda: "Connected" in reader.evaluate("document.body.innerText"))
        assert "Alt+Shift+N" in reader.evaluate("document.body.innerText")
        cover = "<a id=cover style='position:absolute;top:0;left:0;width:460px;height:280px'></a>"
        reader.visit(page_url(figure("CDN/chelsea.png") + cover))
        reader.right_click("#cover")
        reader.wait_to_read(" cat")
        assert "Appears" not in reader.evaluate("document.documentElement.outerHTML")
        assert not reader.evaluate("window.find('Appears to be')")
        reader.in_card("document.getElementById('keep').click()")
        reader.wait_to_read("Kept", "#keep")
        assert len(kept_pages()) == 1


def test_after_an_upgrade_a_page_keeps_no_dead_card_or_chip(executable, daemon, page_url):
    with extended_browser(executable, headless=True) as browser:
        browser.pair(credentials.pairing_code(daemon.port))
        reader = ChromiumReader(browser, browser.context.new_page())
        reader.tab.goto(page_url(figure("chelsea.png")).replace("localhost", "127.0.0.1"))
        reader.toggle()
        reader.wait_for_chips(1)
        reader.press_chip("#cat")
        browser.options.evaluate("void setTimeout(() => chrome.runtime.reload(), 100)")
        reader.wait_until(lambda: "was updated" in reader.notice())
        assert (reader.overlay("button"), reader.overlay("iframe"), reader.heard()) == (
            [],
            [],
            [""],
        )


def test_what_an_ended_script_left_in_the_page_is_cleared(firefox, page_url):
    reader = firefox.visit(page_url(figure("chelsea.png")))
    for _ in range(2):
        reader.toggle()
        reader.wait_for_chips(1)
        assert reader.evaluate("document.querySelectorAll('[popover]').length") == 1
        reader.reload_extension()
