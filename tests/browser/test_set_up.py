"""After `cutline install`, each browser starts the daemon and pairs with it by itself."""

import os
import shutil
import sys

import pytest
from playwright.sync_api import expect
from selenium import webdriver
from selenium.webdriver import ActionChains

from cutline.demo.browser import extended_browser
from cutline.installation import extension
from cutline.server import client
from tests.browser.reader import Reader, figure
from tests.support import cutline, kept_pages, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's folders")

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
CHOOSE_FROM_MENU = """
  const menu = document.getElementById("contentAreaContextMenu");
  const item = menu.state === "open" && menu.querySelector('[label="Describe this image"]');
  if (item) menu.activateItem(item);
  return Boolean(item);
"""
DESCRIPTION = """
  const image = document.getElementById(arguments[0]);
  return document.getElementById(image.getAttribute("aria-describedby"));
"""


def test_chromium_starts_the_daemon_and_starts_it_again(executable, user_home, page_url):
    (profile := user_home / ".config" / "chromium").mkdir(parents=True)
    cutline("install")
    options = {"extension": extension.installed_folder(), "profile": profile}
    with extended_browser(executable, headless=True, **options) as browser:
        expect(browser.options.locator("#status")).to_contain_text("Connected")
        reader = Reader(browser, browser.context.new_page())
        reader.tab.goto(page_url(figure("chelsea.png")).replace("localhost", "127.0.0.1"))
        reader.toggle()
        reader.wait_to_hear(" cat")
        client.stop(client.running_port())
        reader.tab.evaluate("cat.src = 'rocket.jpg'")
        reader.wait_to_hear(" rocket")


@pytest.mark.skipif(not (FIREFOX and shutil.which("geckodriver")), reason="needs Firefox")
def test_firefox_describes_and_keeps_an_image_from_another_origin_from_its_menu(
    user_home, page_url
):
    cutline("install")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(FIREFOX)
    options.add_argument("-headless")
    service = webdriver.FirefoxService(
        shutil.which("geckodriver"), service_args=["--allow-system-access"]
    )
    with webdriver.Firefox(options, service) as firefox:
        page = firefox.current_window_handle
        firefox.install_addon(str(extension.installed_folder()), temporary=True)
        wait_until(client.running_port)
        firefox.switch_to.window(page)
        firefox.switch_to.new_window("tab")
        cover = "<a id=cover style='position:absolute;top:0;left:0;width:460px;height:280px'></a>"
        firefox.get(page_url(figure("CDN/chelsea.png") + cover))
        ActionChains(firefox).context_click(firefox.find_element("id", "cover")).perform()
        with firefox.context(firefox.CONTEXT_CHROME):
            wait_until(lambda: firefox.execute_script(CHOOSE_FROM_MENU), 10)

        host = wait_until(lambda: firefox.execute_script(DESCRIPTION, "cat"))
        assert host.get_property("textContent") == ""
        assert not firefox.execute_script("return window.find('Appears to be')")
        overlay = firefox.find_element("css selector", "[popover]").shadow_root
        firefox.switch_to.frame(overlay.find_element("css selector", "iframe"))
        assert wait_until(lambda: " cat" in firefox.find_element("id", "summary").text)
        keep = firefox.find_element("id", "keep")
        firefox.execute_script("arguments[0].click()", keep)
        wait_until(lambda: keep.text == "Kept", 30)
        assert len(kept_pages()) == 1
