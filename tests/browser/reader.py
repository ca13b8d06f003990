"""Using the extension as a reader does, and seeing what its closed shadow root holds."""

import json
import shutil

from cutline import folders
from tests.support import wait_until


def with_all_sites(folder):
    """A copy of the extension that has been granted access, since no test can press "Allow"."""
    shutil.copytree(folders.shipped("extension"), folder)
    manifest = json.loads((folder / "manifest.json").read_bytes())
    manifest["host_permissions"] += manifest.pop("optional_host_permissions")
    (folder / "manifest.json").write_text(json.dumps(manifest))
    return folder


def figure(source, caption="At home", name="cat"):
    return f"<figure><img id={name} src='{source}' width=400><figcaption>{caption}</figcaption></figure>"


class Reader:
    def __init__(self, browser, tab):
        self.browser, self.tab = browser, tab
        self.devtools = tab.context.new_cdp_session(tab)

    def wait_until(self, condition):
        return wait_until(condition, 20, lambda seconds: self.tab.wait_for_timeout(seconds * 1000))

    def toggle(self):
        self.browser.press_toolbar_button(self.tab)

    def right_click(self, selector, address=None):
        """Gives the menu item's command. `test_desktop.py` goes through the menu itself."""
        target = self.tab.locator(selector)
        target.hover(force=True)
        address = target.evaluate("(e) => e.currentSrc ?? ''") if address is None else address
        self.browser.command(self.tab, {"describe": {"address": address}}, frame=0)
        return self.card()

    def open_panel(self):
        """In a tab of its own, from which the page's tab is the one in front."""
        panel = self.browser.context.new_page()
        panel.goto(self.browser.options.url.replace("options/options", "panel/panel"))
        self.tab.bring_to_front()
        return panel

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
        """The name and description of each image in the accessibility tree."""
        nodes = self.devtools.send("Accessibility.getFullAXTree")["nodes"]
        return [
            (node["name"]["value"], node.get("description", {}).get("value", ""))
            for node in nodes
            if node.get("role", {}).get("value") == "image"
        ]

    def wait_to_hear(self, *words):
        """One word for each image that has a description."""

        def is_heard():
            said = [text for _, text in self.heard() if text]
            return len(said) == len(words) and all(map(str.__contains__, said, words, strict=True))

        self.wait_until(is_heard)

    def notice(self):
        return self.wait_until(lambda: "".join(div["text"] for div in self.overlay("div")))

    def wait_for_chips(self, count):
        self.wait_until(
            lambda: [chip["aria-busy"] for chip in self.overlay("button")] == ["false"] * count
        )

    def press_chip(self, selector):
        box = self.tab.locator(selector).bounding_box()
        self.tab.mouse.click(box["x"] + 22, box["y"] + 20)
        return self.card()

    def escape_card(self):
        """Not by the keyboard: DevTools waits for ever on input that removes its own frame."""
        escape = "() => dispatchEvent(new KeyboardEvent('keydown', { key: 'Escape' }))"
        self.card().evaluate(f"void setTimeout({escape}, 200)")
        self.wait_until(lambda: not self._cards())

    def card(self):
        return self.wait_until(self._cards)[0]

    def _cards(self):
        return [frame for frame in self.tab.frames if frame.url.endswith("card.html")]
