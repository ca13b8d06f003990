"""The page's main text, which tells its language and its topic."""

import warnings
from html import escape

from cutline.page.snapshot import TEXT, Snapshot

# The opening of a very long page tells its topic as well as the whole does.
_MOST_NODES = 8000


def main_text(html: str) -> str:
    if not html:
        return ""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "SOCKS support")  # Its downloader is never used.
        import trafilatura
    return trafilatura.extract(html, fast=True, include_comments=False) or ""


def opening_html(snapshot: Snapshot) -> str:
    """With only the attributes that tell main text from the rest. Empty if there is no text."""
    if not any(node.tag == TEXT for node in snapshot.nodes):
        return ""
    nodes = snapshot.nodes[:_MOST_NODES]
    parts = ["<html><body>"]
    open_elements: list[tuple[int, str]] = []
    for position, node in enumerate(nodes):
        while open_elements and open_elements[-1][0] != node.parent:
            parts.append(open_elements.pop()[1])
        if node.tag.isalnum() and node.tag not in ("html", "head", "body", "title", "iframe"):
            kept = (name for name in ("class", "id") if name in node.attributes)
            names = (f' {name}="{escape(node.attributes[name])}"' for name in kept)
            parts.append(f"<{node.tag}{''.join(names)}>")
            open_elements.append((position, f"</{node.tag}>"))
        elif node.tag != TEXT:
            open_elements.append((position, ""))
        parts.append(escape(node.text))
    return "".join(parts)
