"""The program that turns the SVG on its input into a PNG. It imports little, to start quickly."""

import sys
from contextlib import suppress

import resvg_py
from lxml import etree


def _limit(seconds: int, memory: int) -> None:
    if sys.platform == "win32":
        return
    import resource

    # A core dump would put the drawing on the disk.
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds, resource.RLIMIT_DATA: memory}
    for kind, most in limits.items():
        with suppress(ValueError):  # The user's own limit is lower.
            resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))


def _draw(content: bytes, side: int) -> bytes:
    root = etree.fromstring(content, etree.XMLParser(resolve_entities="internal", huge_tree=True))  # type: ignore[arg-type]
    # The renderer would read any local file that a drawing names.
    for element in root.iter("{*}image", "{*}feImage"):
        for name, value in element.items():
            if str(name).endswith("href") and not str(value).startswith(("data:", "#")):
                del element.attrib[name]
    markup = etree.tostring(root, encoding="unicode")
    return bytes(resvg_py.svg_to_bytes(svg_string=markup, width=side, height=side, dpi=96))


if __name__ == "__main__":
    side, seconds, memory = map(int, sys.argv[1:])
    _limit(seconds, memory)
    sys.stdout.buffer.write(_draw(sys.stdin.buffer.read(), side))
