"""Using the extension as a reader does, and seeing what its closed shadow root holds."""

import json
import re
import shutil
from contextlib import suppress

from playwright.sync_api import Error as BrowserError

from cutline import folders
from tests.support import wait_until

TEXT_OF = "document.querySelector({!r})?.textContent"
ESCAPE = (
    "void setTimeout(() => dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' })), 200)"
)


def with_all_sites(folder):
    """A copy of the extension that has been granted access, since no test can press "Allow"."""
    shutil.copytree(folders.shipped("extension"), folder)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["host_permissions"] += manifest.pop("optional_host_permissions")
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def gap(height=4000):
    return f"<div style='height:{height}px'></div>"


def figure(source, caption="At home", name="cat"):
    return f"<figure><img id={name} src='{source}' width=400><figcaption>{caption}</figcaption></figure>"


class Reader:
    """What is the same in every browser."""

    def wait_until(self, condition):
        return wait_until(condition, 30, self.pause)

    def described(self):
        """What is heard of each image that has been looked at."""
        return [text for text in self.heard() if re.search("Appears to be|Apparently", text)]

    def wait_to_hear(self, *words):
        """One word for each image that has a description."""

        def is_heard():
            said = self.described()
            return len(said) == len(words) and all(map(str.__contains__, said, words, strict=True))

        self.wait_until(is_heard)

    def notice(self):
        return self.wait_until(lambda: "".join(div["text"] for div in self.overlay("div")))

    def wait_for_chips(self, count):
        self.wait_until(
            lambda: [chip["aria-busy"] for chip in self.overlay("button")] == ["false"] * count
        )

    def box(self, selector):
        return self.evaluate(
            f"document.querySelector({selector!r}).getBoundingClientRect().toJSON()"
        )

    def press_chip(self, selector):
        box = self.box(selector)
        self.click(box["x"] + 22, box["y"] + 20)
        return self.card()

    def wait_to_read(self, pattern, selector="#summary"):
        """In the card."""
        self.wait_until(lambda: re.search(pattern, self.in_card(TEXT_OF.format(selector)) or ""))


class ChromiumReader(Reader):
    def __init__(self, browser, tab):
        self.browser, self.tab = browser, tab
        self.devtools = tab.context.new_cdp_session(tab)
        self.evaluate, self.click = tab.evaluate, tab.mouse.click

    def pause(self, seconds):
        self.tab.wait_for_timeout(seconds * 1000)

    def toggle(self):
        self.browser.press_toolbar_button(self.tab)

    def step(self):
        self.browser.command(self.tab, {"step": 1}, frame=0)

    def press_tab(self):
        self.tab.keyboard.press("Tab")

    def right_click(self, selector):
        """Gives the menu item's command. `test_desktop.py` goes through the menu itself."""
        target = self.tab.locator(selector)
        target.click(button="right", force=True)
        address = target.evaluate("(e) => e.currentSrc ?? ''")
        self.browser.command(self.tab, {"describe": {"address": address}}, frame=0)
        return self.card()

    def open_own_page(self, name):
        page = self.browser.context.new_page()
        page.goto(self.browser.options.url.replace("options/options", f"{name}/{name}"))
        return page

    def open_panel(self):
        """In a tab of its own, from which the page's tab is the one in front."""
        panel = self.open_own_page("panel")
        self.tab.bring_to_front()
        return panel

    def has_panel(self):
        return "panel.html" in str(self.devtools.send("Target.getTargets"))

    def overlay(self, tag):
        """The overlay's elements of one tag that are not hidden, as their attributes and text."""
        found = []
        nodes = [
            (self.devtools.send("DOM.getDocument", {"depth": -1, "pierce": True})["root"], False)
        ]
        while nodes:
            node, is_ours = nodes.pop()
            pairs = node.get("attributes", [])
            attributes = dict(zip(pairs[::2], pairs[1::2], strict=True))
            children = node.get("children", [])
            if is_ours and node["localName"] == tag and "hidden" not in attributes:
                found.append({**attributes, "text": "".join(c["nodeValue"] for c in children)})
            nodes += [(child, is_ours) for child in children]
            nodes += [(root, "popover" in attributes) for root in node.get("shadowRoots", [])]
            nodes += [(node["contentDocument"], False)] if "contentDocument" in node else []
        return found

    def heard(self):
        """The name and then the description of each image in the accessibility tree."""
        nodes = self.devtools.send("Accessibility.getFullAXTree")["nodes"]
        return [
            f"{node['name']['value']} {node.get('description', {}).get('value', '')}".strip()
            for node in nodes
            if node.get("role", {}).get("value") == "image"
        ]

    def in_card(self, script):
        with suppress(BrowserError):  # One card gives way to the next.
            return self.card().evaluate(script)

    def escape_card(self):
        """Not by the keyboard: DevTools waits for ever on input that removes its own frame."""
        self.card().evaluate(ESCAPE)
        self.wait_until(lambda: not self._cards())

    def card(self):
        return self.wait_until(self._cards)[0]

    def _cards(self):
        return [frame for frame in self.tab.frames if frame.url.endswith("card.html")]
