"""A reader in Firefox. The toolbar button, the keys and the menu are the browser's own."""

import os
import shutil
import time
from contextlib import contextmanager, suppress

import pytest
from selenium import webdriver
from selenium.common import WebDriverException
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder

from cutline.installation import extension
from tests.browser.reader import ESCAPE, Reader

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
OURS = f"const ours = WebExtensionPolicy.getByID('{extension.firefox_id()}').extension;"
CHOOSE_FROM_MENU = """
  const menu = document.getElementById("contentAreaContextMenu");
  const item = menu.state === "open" && menu.querySelector('[label="Describe this image"]');
  if (item) menu.activateItem(item);
  return Boolean(item);
"""
# The copy of the tree that screen readers get, which may lag behind the page's.
IMAGES_IN_TREE = """
  window.tree ??= Cc["@mozilla.org/accessibilityService;1"].getService(Ci.nsIAccessibilityService);
  const within = (node) => [node, ...[...Array(node.childCount).keys()].flatMap((n) => within(node.getChildAt(n)))];
  const root = tree.getAccessibleFor(gBrowser.selectedBrowser);
  const images = root ? within(root).filter(({ role }) => role === Ci.nsIAccessibleRole.ROLE_GRAPHIC) : [];
  return images.map(({ name, description }) => `${name ?? ""} ${description ?? ""}`.trim());
"""
AS_ATTRIBUTES = """
  const entries = (e) => e.getAttributeNames().map((name) => [name, e.getAttribute(name)]);
  return arguments[0].map((e) => ({ ...Object.fromEntries(entries(e)), text: e.textContent }));
"""


@contextmanager
def extended_firefox(folder, *, headless=True):
    """It begins on the welcome page."""
    if not (FIREFOX and shutil.which("geckodriver")):
        pytest.skip("needs Firefox")
    options = webdriver.FirefoxOptions()
    options.binary_location = os.path.realpath(FIREFOX)
    for switch in ["-width=1280", "-height=900", *["-headless"] * headless]:
        options.add_argument(switch)
    options.set_preference("focusmanager.testmode", headless)  # Else the focus is pretended.
    service = webdriver.FirefoxService(
        shutil.which("geckodriver"), service_args=["--allow-system-access"]
    )
    with webdriver.Firefox(options, service) as driver:
        reader, (first,) = FirefoxReader(driver, folder), driver.window_handles
        driver.install_addon(str(folder), temporary=True)
        (welcome,) = reader.wait_until(lambda: set(driver.window_handles) - {first})
        driver.switch_to.window(welcome)
        reader.wait_until(lambda: driver.find_elements("css selector", "kbd"))
        yield reader


class FirefoxReader(Reader):
    pause = staticmethod(time.sleep)

    def __init__(self, driver, folder):
        self.driver, self._folder = driver, folder

    def pair(self, code):
        """And turns the sentences off, which take seconds."""
        self.driver.find_element("link text", "settings").click()
        self.wait_until(lambda: self.evaluate("document.querySelector('[name=sentences]:checked')")).click()  # fmt: skip
        self.driver.find_element("id", "code").send_keys(code, Keys.ENTER)
        self.wait_until(lambda: "Paired." in self.evaluate("document.body.innerText"))

    def visit(self, url):
        self.driver.get(url)
        return self

    def reload_extension(self):
        page = self.driver.current_window_handle
        self.driver.install_addon(str(self._folder), temporary=True)
        self.pause(1)
        self.driver.switch_to.window(page)

    def evaluate(self, script):
        if self.driver.current_url.startswith("moz-extension"):  # There, `eval` is forbidden.
            return self.driver.execute_script(f"return {script}")
        return self.driver.execute_script("return window.eval(arguments[0])", script)

    def in_browser(self, script):
        with self.driver.context(self.driver.CONTEXT_CHROME):
            return self.driver.execute_script(script)

    def toggle(self):
        self.in_browser(
            f"{OURS} ours.apiManager.global.browserActionFor(ours).triggerAction(window)"
        )

    def step(self):
        self.in_browser("document.querySelector('[id^=ext-keyset] [key=J]').doCommand()")

    def press_tab(self):
        ActionChains(self.driver).send_keys(Keys.TAB).perform()

    def click(self, x, y):
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(round(x), round(y)).click()
        actions.perform()

    def right_click(self, selector):
        target = self.driver.find_element("css selector", selector)
        ActionChains(self.driver, duration=0).context_click(target).perform()
        self.wait_until(lambda: self.in_browser(CHOOSE_FROM_MENU))

    def has_panel(self):
        return "popup" in self.in_browser("return document.activeElement.className")

    def heard(self):
        with suppress(WebDriverException):  # The tree has changed meanwhile.
            return self.in_browser(IMAGES_IN_TREE)
        return []

    def overlay(self, tag):
        with suppress(WebDriverException):
            return self.driver.execute_script(
                AS_ATTRIBUTES, self._in_overlay(f"{tag}:not([hidden])")
            )
        return []

    def card(self):
        return self.wait_until(lambda: self._in_overlay("iframe"))[0]

    def in_card(self, script):
        try:
            with suppress(WebDriverException):  # One card gives way to the next.
                self.driver.switch_to.frame(self.card())
                return self.driver.execute_script(f"return {script}")
        finally:
            self.driver.switch_to.default_content()

    def escape_card(self):
        self.in_card(ESCAPE)
        self.wait_until(lambda: not self.overlay("iframe"))

    def _in_overlay(self, selector):
        hosts = self.driver.find_elements("css selector", "[data-cutline][popover]")
        return [
            e for host in hosts for e in host.shadow_root.find_elements("css selector", selector)
        ]
