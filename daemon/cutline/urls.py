"""The parts of a web address. Its login goes to its server, and into nothing that is written."""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

_LOGIN = re.compile(r"(?<=://)[^/?#]*@")
# An unescaped "/", "?" or "#" in a password makes its start look like a port that is no number.
_BROKEN_LOGIN = re.compile(r"(?<=://)[^/?#:@\[]*+:(?![0-9]*+(?:[/?#]|\Z)).*@")


@dataclass(frozen=True)
class Login:
    origin: str
    name: str
    password: str = field(repr=False)

    @property
    def header(self) -> str:
        pair = f"{self.name}:{self.password}".encode(errors="surrogateescape")
        return f"Basic {base64.b64encode(pair).decode()}"

    def is_for(self, url: str) -> bool:
        return origin_of(url) == self.origin


def split_login(url: str) -> tuple[str, Login | None]:
    start = url.find("://") + 3
    found = _LOGIN.match(url, start) or _BROKEN_LOGIN.match(url, start)
    if not found:
        return url, None
    bare = url[:start] + url[found.end() :]
    name, _, password = found[0][:-1].partition(":")
    name, password = (unquote(part, errors="surrogateescape") for part in (name, password))
    return bare, Login(origin, name, password) if (origin := origin_of(bare)) else None


def without_login(url: str) -> str:
    return split_login(url)[0]


def origin_of(url: str) -> str:
    """As a browser writes it. Empty if this is no web address."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname:
            host = parts.hostname.encode("idna").decode()
            host = f"[{host}]" if ":" in host else host
            is_usual = parts.port in (None, 80 if parts.scheme == "http" else 443)
            return f"{parts.scheme}://{host}" + ("" if is_usual else f":{parts.port}")
    return ""


def host_of(address: str) -> str:
    """Such as "www.example.org", from a URL, a name or "*." and a name."""
    with suppress(ValueError):
        host = urlsplit(f"//{address.strip().split('://', 1)[-1]}").hostname
        return (host or "").removeprefix("*.").strip(".").encode("idna").decode()
    return ""


def site_of(address: str) -> str:
    return host_of(address).removeprefix("www.")


def site_of_source(source: str) -> str:
    """Empty for a file, whose path could pass for a site's name."""
    return site_of(source) if "://" in source else ""


def server_of(url: str) -> str:
    """Its host and any unusual port, whatever its scheme."""
    return origin_of(url).partition("://")[2].removeprefix("www.")


def escaped(url: str) -> str:
    """One spelling, since a page may write a space or an umlaut where an archive has its escape."""
    from w3lib.url import safe_url_string

    with suppress(ValueError):
        return safe_url_string(url.partition("#")[0])
    return url
