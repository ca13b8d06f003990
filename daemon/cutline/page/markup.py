"""A snapshot from HTML alone, with no browser and so no boxes."""

import re
from typing import get_args

from lxml import etree

from cutline.errors import SourceError
from cutline.page.addresses import absolute
from cutline.page.snapshot import MAX_DEPTH, MAX_NODES, TEXT, Node, Picture, Snapshot
from cutline.records import Kind

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind) if kind != "background"}
# What lies inside these is never shown as text.
_OPAQUE = frozenset([
    "script", "style", "title", "template", "select", "textarea", "iframe", "noembed",
    "noframes", *_KINDS,
])  # fmt: skip
_SPECIAL = _OPAQUE | {"base"}
# It also matches a declaration without an address, so that no part of a style is read twice.
_BACKGROUND = re.compile(
    r"""background(?:-image)?\s*+:[^;]*?(?:url\(\s*+['"]?([^'")]+)|;|\Z)""", re.I
)
_DEEPEST = MAX_DEPTH // 2
_NO_ATTRIBUTES: dict[str, str] = {}


def read_html(html: str, url: str) -> Snapshot:
    parser = etree.HTMLParser(target=_Builder(url), huge_tree=True, encoding="utf-8")  # type: ignore[arg-type]
    try:
        return etree.fromstring(html.encode(errors="replace") or b" ", parser)  # type: ignore[return-value]
    except ValueError as error:
        raise SourceError(str(error)) from error


class _Builder:
    """Takes the parser's events. That is quicker than building an lxml tree and walking it."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._has_base = False
        self._title = ""
        self._linked_data: list[str] = []
        self._nodes = [Node(-1, "#document", "", _NO_ATTRIBUTES)]
        self._pictures: list[Picture] = []
        self._image_count = 0
        self._shadow_roots: list[int] = []
        self._open = [0]
        self._text: list[str] = []
        # The tags that are open inside an opaque element, starting with its own.
        self._opaque: list[str] = []
        # lxml looks the method up once; a bound `append` spares a Python call for each piece.
        self.data = self._text.append

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._opaque:
            self._start_inside_opaque(tag, attributes)
            return
        if self._text:
            self._flush_text()
        nodes, open_elements = self._nodes, self._open
        position, parent = len(nodes), open_elements[-1]
        if position > MAX_NODES:
            raise ValueError(f"a page may have at most {MAX_NODES:,} nodes")
        nodes.append(Node(parent, tag, "", attributes or _NO_ATTRIBUTES))
        # Like a browser, set what is nested too deep side by side.
        open_elements.append(position if len(open_elements) < _DEEPEST else parent)
        if tag in _SPECIAL:
            self._start_special(tag, attributes, position)
        elif "style" in attributes:
            address = next(filter(None, _BACKGROUND.findall(attributes["style"])), None)
            if address:
                self._pictures.append(Picture(position, "background", address.strip()))

    def end(self, tag: str) -> None:
        if self._opaque:
            self._end_inside_opaque(tag)
            if self._opaque:
                return
        elif self._text:
            self._flush_text()
        closed = self._open.pop()
        if self._shadow_roots and self._shadow_roots[-1] == closed:
            self._shadow_roots.pop()

    def close(self) -> Snapshot:
        root = next((node for node in self._nodes if node.tag == "html"), self._nodes[0])
        return Snapshot(
            url=self._url,
            title=" ".join(self._title.split()),
            language=root.attributes.get("lang") or root.attributes.get("xml:lang", ""),
            nodes=self._nodes,
            pictures=self._pictures,
            linked_data=self._linked_data,
        )

    def _flush_text(self) -> None:
        text = "".join(self._text)
        self._text.clear()
        if not text.isspace():
            self._nodes.append(Node(self._open[-1], TEXT, text, _NO_ATTRIBUTES))
        else:
            # White space matters only between two inline pieces, so the latest node keeps it.
            self._nodes[-1].text += " "

    def _start_special(self, tag: str, attributes: dict[str, str], position: int) -> None:
        if tag == "base":
            if "href" in attributes and not self._has_base:
                self._url, self._has_base = absolute(self._url, attributes["href"]), True
        elif tag == "template" and "shadowrootmode" in attributes:
            self._shadow_roots.append(position)
        else:
            self._opaque.append(tag)
            if tag in _KINDS:
                self._add_picture(tag, position)

    def _add_picture(self, tag: str, position: int) -> None:
        in_document = tag == "img" and not self._shadow_roots
        index = self._image_count if in_document else None
        self._image_count += in_document
        self._pictures.append(Picture(position, _KINDS[tag], "", index))

    def _start_inside_opaque(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "title":
            self._text.clear()
        elif tag == "img" and "template" not in self._opaque:
            # A fallback is not shown, but it counts among the document's images.
            self._add_picture(tag, len(self._nodes))
            self._nodes.append(Node(self._open[-1], tag, "", {**attributes, "hidden": ""}))
        self._opaque.append(tag)

    def _end_inside_opaque(self, tag: str) -> None:
        self._opaque.pop()
        if self._opaque == ["svg"] and tag == "title":
            drawing = self._nodes[self._open[-1]]
            drawing.attributes = {"aria-label": "".join(self._text), **drawing.attributes}
        elif tag == "title" and not self._opaque:
            self._title = self._title or "".join(self._text)
        elif tag == "script" and self._nodes[-1].attributes.get("type") == "application/ld+json":
            self._linked_data.append("".join(self._text))
        self._text.clear()
