"""A page and its files in one MHTML file."""

import email
import email.policy
import re
from email.message import Message

from w3lib.encoding import html_to_unicode

from cutline.errors import SourceError
from cutline.page.addresses import absolute
from cutline.sources.page import Resource, SavedPage
from cutline.urls import escaped

# A browser asks for no cid: or foreign file: address, so the parts get others.
_PARTS = "https://parts.invalid/"
_LOCAL = re.compile(r"""(?<![\w-])(?:cid:|file:/++)(?=[^\s"'<>])""", re.I)
_REFERENCE = re.compile(rf"""((?:=|url\(|@import)\s*+["']?|&quot;){_LOCAL.pattern}""", re.I)


def read_mhtml(content: bytes) -> SavedPage:
    parts = list(email.message_from_bytes(content, policy=email.policy.compat32).walk())
    main = next((part for part in parts if part.get_content_type() == "text/html"), None)
    if main is None:
        raise SourceError("this MHTML file holds no HTML page")
    url = _location(main, _location(parts[0], _PARTS))
    url = url if url.startswith("http") else _PARTS
    resources: dict[str, Resource] = {}
    for part in (part for part in parts if not part.is_multipart()):
        content_id = _PARTS + str(part.get("Content-ID", "")).strip("<>")
        resources[escaped(_location(part, url))] = resources[escaped(content_id)] = _resource(part)
    html = _resource(main).content.decode()
    return SavedPage(url, html, lambda address: resources.get(escaped(address)))


def _location(part: Message, base: str) -> str:
    written = re.sub(r"\s*[\r\n]\s*", "", str(part.get("Content-Location", ""))).strip()
    if found := _LOCAL.match(written):
        return _PARTS + written[found.end() :]
    return absolute(base, written) or base


def _resource(part: Message) -> Resource:
    body, media_type = part.get_payload(decode=True), part.get_content_type()
    body = body if isinstance(body, bytes) else b""
    if media_type not in ("text/html", "text/css"):
        return Resource(body, media_type)
    text = _REFERENCE.sub(rf"\1{_PARTS}", html_to_unicode(str(part["Content-Type"]), body)[1])
    return Resource(text.encode(errors="replace"), f"{media_type}; charset=utf-8")
