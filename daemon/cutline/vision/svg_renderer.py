"""The program that turns the SVG on its input into a PNG. It imports little, to start quickly."""

import re
import sys
import textwrap
from contextlib import suppress

import resvg_py
from lxml import etree

_SVG = "{http://www.w3.org/2000/svg}"
_LINE_END = "\ue000"
_PIXELS = re.compile(r"\s*(-?\d*\.?\d+)(?:px)?\s*")
_FONT_SIZE = re.compile(r"font(?:-size)?\s*:[^;\d]*([1-9]\d*\.?\d*)px")
_COLOUR = re.compile(r"(?<![\w-])color\s*:\s*([^;!]+)")
_FONTS = "Arial,Helvetica,'Liberation Sans','DejaVu Sans',sans-serif"


def _limit(seconds: int, memory: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    # A core dump would put the drawing on the disk.
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_DATA: memory}
    for kind, most in limits.items():
        with suppress(ValueError):  # The user's own limit is lower.
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _set_as_text(label: etree._Element) -> None:
    """Diagram tools write their labels in HTML, which the renderer would leave out."""
    names = "x", "y", "width", "height"
    sizes = [_PIXELS.fullmatch(label.get(name, "0")) for name in names]
    parent = label.getparent()
    # In a switch, the tool has put a text of its own after it.
    has_fallback = parent is not None and str(parent.tag).endswith("switch") and len(parent) > 1
    if parent is None or has_fallback or not all(sizes):
        return
    x, y, width, height = (float(size[1]) for size in sizes if size)
    for element in label.iter("{*}br", "{*}div", "{*}p", "{*}li"):
        element.tail = f"{_LINE_END}{element.tail or ''}"
    styles = " ".join(element.get("style", "") for element in label.iter("{*}*"))
    size = float(found[1]) if (found := _FONT_SIZE.search(styles)) else 16
    etree.strip_elements(label, "{*}style", "{*}script", with_tail=False)
    letters = max(int(width / (0.42 * size)), 1)
    written = "".join(map(str, label.itertext())).split(_LINE_END)
    lines = [line for part in written for line in textwrap.wrap(" ".join(part.split()), letters)]
    colour = found[1] if (found := _COLOUR.search(styles)) else "#000"
    style = f"font-size:{size}px;font-family:{_FONTS};text-anchor:middle;fill:{colour};stroke:none"
    group = etree.Element(f"{_SVG}g", transform=label.get("transform", ""))
    for number, line in enumerate(lines):
        down = y + height / 2 + (number - (len(lines) - 1) / 2) * 1.25 * size + 0.35 * size
        text = etree.SubElement(
            group, f"{_SVG}text", x=str(x + width / 2), y=str(down), style=style
        )
        text.text = line
    parent.replace(label, group)


def _draw(content: bytes, side: int) -> bytes:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", huge_tree=True))  # type: ignore[arg-type]
    # The renderer would read any local file that a drawing names.
    for element in root.iter("{*}image", "{*}feImage"):
        for name, value in element.items():
            if str(name).endswith("href") and not str(value).startswith(("data:", "#")):
                del element.attrib[name]
    for label in list(root.iter("{*}foreignObject")):
        _set_as_text(label)
    markup = etree.tostring(root, encoding="unicode")
    return bytes(resvg_py.svg_to_bytes(svg_string=markup, width=side, height=side, dpi=96))


if __name__ == "__main__":
    side, seconds, memory = map(int, sys.argv[1:])
    _limit(seconds, memory)
    sys.stdout.buffer.write(_draw(sys.stdin.buffer.read(), side))
