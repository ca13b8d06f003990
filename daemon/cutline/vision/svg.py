"""Drawing an SVG file, as a browser does inside an <img>: with nothing from outside it."""

import resvg_py
from lxml import etree


def rasterise(content: bytes, side: int) -> bytes:
    """A PNG that fits a square of `side` pixels. Raises SyntaxError or ValueError on a bad file."""
    root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", huge_tree=True))  # type: ignore[arg-type]
    # The renderer would read any local file that a drawing names.
    for element in root.iter("{*}image", "{*}feImage"):
        for name, value in element.items():
            if str(name).endswith("href") and not str(value).startswith(("data:", "#")):
                del element.attrib[name]
    markup = etree.tostring(root, encoding="unicode")
    return bytes(resvg_py.svg_to_bytes(svg_string=markup, width=side, height=side, dpi=96))
