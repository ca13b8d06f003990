"""Which sightings `forget` erases."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import unquote, urlsplit

from msgspec import Meta, Struct

from cutline.library.entries import ImageId
from cutline.sources.listing import path_of
from cutline.urls import host_of, origin_of, server_of, site_of, without_login

OneOrMore = str | Annotated[list[str], Meta(min_length=1)]
_SITE = re.compile(r"[\w.:-]+")


class Selection(Struct, forbid_unknown_fields=True):
    """The sightings that meet all of these, and of a list any one. Times are seconds since 1970."""

    image: ImageId | None = None
    address: OneOrMore | None = None
    """Of a page, an image or a folder; or the SHA-256 of an image."""
    site: OneOrMore | None = None
    since: float | None = None
    until: float | None = None
    all: bool = False

    def __post_init__(self) -> None:
        conditions = self.image, self.address, self.site, self.since, self.until
        if self.all == any(condition is not None for condition in conditions):
            raise ValueError("name an image, a site or a period, or else all")
        for site in _listed(self.site):
            if not _SITE.fullmatch(site_of(site)):
                raise ValueError(f"“{site}” is not the name of a site")


def address_filter(selection: Selection) -> Callable[[str, str, str], bool]:
    """Whether a sighting's page, image address and key meet the selection's site and address."""
    sites = [host_of(site) for site in _listed(selection.site)]
    addresses = set(_listed(selection.address))
    # A folder's path holds for all that is in it.
    paths = tuple(filter(None, map(_path_of, addresses)))
    on_the_web = {_parts_of(address) for address in addresses if origin_of(address)}
    pages = {page for page, _ in on_the_web}

    def is_on_site(source: str) -> bool:
        host = host_of(source) if "://" in source else ""
        return any(f"www.{host}" == site or f".{host}".endswith(f".{site}") for site in sites)

    def is_at(address: str) -> bool:
        if not address.lower().startswith("http"):
            return address in addresses or (bool(paths) and _path_of(address).startswith(paths))
        page, route = _parts_of(address)
        is_this_route = not route or not on_the_web.isdisjoint([(page, route), (page, "")])
        return page in pages and is_this_route

    def test(source: str, url: str, key: str) -> bool:
        return (not sites or is_on_site(source)) and (
            not addresses or key in addresses or is_at(source) or is_at(url)
        )

    return test


def _listed(given: OneOrMore | None) -> list[str]:
    return [] if given is None else [given] if isinstance(given, str) else given


def _parts_of(url: str) -> tuple[str, str]:
    """One spelling for all of a page's, and its fragment where that names a page of an app."""
    with suppress(ValueError):
        parts = urlsplit(without_login(url))
        route = parts.fragment.strip("!/") if parts.fragment.startswith(("/", "!")) else ""
        return unquote(f"{server_of(url)}{parts.path.rstrip('/')}?{parts.query}"), route
    return url, ""


def _path_of(address: str) -> str:
    """Without links, and ending in a separator. Empty for what is no file."""
    with suppress(ValueError):
        if address.startswith("file:/") or Path(address).is_absolute():
            return os.path.realpath(path_of(address)).rstrip(os.sep) + os.sep
    return ""
