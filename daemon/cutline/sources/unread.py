"""What holds pictures that Cutline cannot get at, and what to tell the user about it."""

import mimetypes
import re
from collections.abc import Iterator

from cutline.errors import SourceError
from cutline.page.addresses import absolute
from cutline.page.snapshot import TEXT, Node, Snapshot

_ADVICE = {
    "convert it to JPEG or PNG": "jxl jp2 psd eps dng cr2 cr3 nef arw orf raf rw2",
    "export its images, or save it as HTML": "pdf doc docx ppt pptx odt odp epub webarchive",
    "unpack it, and give the folder": "zip maff tar tgz tar.gz warc.zst 7z rar",
}
_REFRESH = re.compile(r"""\s*+([0-9]{1,9})[0-9.]*+[\s;,]++(?:url\s*+=\s*+)?['"]?([^'"]+)""", re.I)
# A later refresh is a page's way of staying current, or of ending a visit.
_LONGEST_REFRESH_SECONDS = 10
_LEAST_LETTERS = 100


def why_not_file(name: str) -> str | None:
    """By its name, for the kinds of file whose pictures a user would miss."""
    for advice, suffixes in _ADVICE.items():
        for suffix in suffixes.split():
            if name.lower().endswith(f".{suffix}"):
                return f"Cutline does not read {suffix.upper()} files; {advice}"
    return None


def why_not_type(content_type: str) -> str:
    media_type = content_type.partition(";")[0].strip().lower()
    known = why_not_file(mimetypes.guess_extension(media_type) or "")
    return known or f"neither a page nor an image, but {media_type or 'a file of unknown type'}"


def check_has_content(snapshot: Snapshot) -> None:
    """Raises SourceError if what a reader would see is not in this HTML."""
    if address := refresh_target(snapshot):
        raise SourceError(f"the page only leads on to {address}")
    check_without_scripts(snapshot)


def check_without_scripts(snapshot: Snapshot) -> None:
    if _needs_scripts(snapshot):
        raise SourceError(
            "the page is empty until its scripts run, as they do only when `describe` renders a URL"
        )


def refresh_target(snapshot: Snapshot) -> str | None:
    """Where a page sends its reader on to, by a meta refresh."""
    # A slide show moves on too, but it has shown its picture by then.
    patience = 0 if snapshot.pictures else _LONGEST_REFRESH_SECONDS
    for node in _outside_noscript(snapshot):
        if node.tag == "meta" and node.attributes.get("http-equiv", "").lower() == "refresh":
            found = _REFRESH.match(node.attributes.get("content", ""))
            if found and int(found[1]) <= patience:
                address = absolute(snapshot.url, found[2])
                is_itself = address.partition("#")[0] == snapshot.url.partition("#")[0]
                return None if is_itself else address
    return None


def _needs_scripts(snapshot: Snapshot) -> bool:
    """Whether a page has scripts, and without them no picture, no link and hardly a word."""
    for picture in snapshot.pictures:
        is_counter = snapshot.nodes[picture.node].attributes.get("width") in ("0", "1")
        if picture.kind not in ("svg", "canvas") and not is_counter:
            return False
    nodes = list(_outside_noscript(snapshot))
    return (
        any(node.tag == "script" for node in nodes)
        and not any(node.tag in ("a", "area", "frame") for node in nodes)
        and sum(len(node.text.strip()) for node in nodes if node.tag == TEXT) < _LEAST_LETTERS
    )


def _outside_noscript(snapshot: Snapshot) -> Iterator[Node]:
    inside: set[int] = set()
    for position, node in enumerate(snapshot.nodes):
        if node.tag == "noscript" or node.parent in inside:
            inside.add(position)
        else:
            yield node
