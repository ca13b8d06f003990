"""A snapshot from HTML alone, with no browser and so no boxes."""

import re
from typing import get_args

from lxml import etree

from cutline.errors import SourceError
from cutline.page.addresses import IMAGE_FILE, absolute
from cutline.page.snapshot import MAX_DEPTH, MAX_NODES, TEXT, Node, Picture, Snapshot
from cutline.records import Kind

_KINDS: dict[str, Kind] = {kind: kind for kind in get_args(Kind) if kind != "background"}
# What lies inside these is never shown as text.
_OPAQUE = frozenset([
    "script", "style", "title", "template", "select", "textarea", "iframe", "noembed",
    "noframes", *_KINDS,
])  # fmt: skip
_SPECIAL = _OPAQUE | {"base", "object", "embed", "amp-img", "amp-anim"}
_LAZY_BACKGROUNDS = frozenset(["data-src", "data-bg", "data-background", "data-background-image"])
# It also matches a declaration without an address, so that no part of a style is read twice.
_BACKGROUND = re.compile(
    r"""background(?:-image)?\s*+:[^;]*?(?:url\(\s*+['"]?([^'")]+)|var\((--[\w-]+)|;|\Z)""", re.I
)
_VARIABLE = re.compile(r"""(?<![\w-])(--[\w-]++)\s*+:\s*+url\(\s*+['"]?([^'")]++)""")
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
        self._stand_in = -1
        """The latest element that shows an image unless an <img> inside it does."""
        self._style_sheets: list[list[str]] = []
        self._variables: dict[str, str] = {}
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
        elif "style" in attributes and (address := self._background(attributes["style"])):
            self._pictures.append(Picture(position, "background", address))
        elif tag == "div" and not _LAZY_BACKGROUNDS.isdisjoint(attributes):
            address = attributes[min(_LAZY_BACKGROUNDS.intersection(attributes))]
            if IMAGE_FILE.search(address):
                self._add_stand_in(Picture(position, "background", address))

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
        elif tag in ("object", "embed"):
            address = attributes.get("data", attributes.get("src", ""))
            if attributes.get("type", "").startswith("image/") or IMAGE_FILE.search(address):
                self._pictures.append(Picture(position, "img", address))
                self._opaque += [tag] * (tag == "object")
        elif tag.startswith("amp-"):
            self._add_stand_in(Picture(position, "img"))
        else:
            self._opaque.append(tag)
            if tag in _KINDS:
                self._add_picture(tag, position)
            if tag == "img" and (address := self._background(attributes.get("style", ""))):
                attributes["background-image"] = address

    def _background(self, style: str) -> str:
        """SingleFile keeps an image that is used twice in a variable."""
        for address, variable in _BACKGROUND.findall(style):
            while variable and self._style_sheets:
                self._variables.update(_VARIABLE.findall("".join(self._style_sheets.pop())))
            if address := address or self._variables.get(variable):
                return str(address).strip()
        return ""

    def _add_stand_in(self, picture: Picture) -> None:
        self._pictures.append(picture)
        self._stand_in = picture.node

    def _add_picture(self, tag: str, position: int) -> None:
        if tag == "img" and self._stand_in > 0:
            if self._stand_in in self._open and self._pictures[-1].node == self._stand_in:
                self._pictures.pop()
            self._stand_in = -1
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
        elif tag == "style":
            self._style_sheets.append(self._text.copy())
        elif tag == "script" and self._nodes[-1].attributes.get("type") == "application/ld+json":
            self._linked_data.append("".join(self._text))
        self._text.clear()
