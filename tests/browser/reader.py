"""Using the overlay as a reader does, and seeing what its closed shadow root holds."""

from tests.support import wait_until


class Reader:
    def __init__(self, tab):
        self.tab = tab
        self._devtools = tab.context.new_cdp_session(tab)

    def wait_until(self, condition):
        return wait_until(condition, 30, lambda seconds: self.tab.wait_for_timeout(seconds * 1000))

    def overlay(self, tag):
        """The overlay's elements of one tag that are not hidden, as their attributes and text."""
        found = []
        nodes = [
            (self._devtools.send("DOM.getDocument", {"depth": -1, "pierce": True})["root"], False)
        ]
        while nodes:
            node, is_ours = nodes.pop(0)
            pairs = node.get("attributes", [])
            attributes = dict(zip(pairs[::2], pairs[1::2], strict=True))
            children = node.get("children", [])
            if is_ours and node["localName"] == tag and "hidden" not in attributes:
                found.append({**attributes, "text": "".join(c["nodeValue"] for c in children)})
            nodes += [(child, is_ours) for child in children]
            nodes += [(root, "popover" in attributes) for root in node.get("shadowRoots", [])]
            nodes += [(node["contentDocument"], False)] if "contentDocument" in node else []
        return found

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
        self.wait_until(lambda: len(self.tab.frames) == 1)

    def card(self):
        return self.wait_until(
            lambda: next((f for f in self.tab.frames if f.url.endswith("card.html")), None)
        )
