"""Keeping a page from leading us into the user's own network."""

import ipaddress
import socket
from contextlib import suppress
from urllib.parse import SplitResult, urlsplit
from urllib.request import getproxies, proxy_bypass


class AddressGuard:
    """Allows public addresses, and those of a private host that the user chose.

    It is asked at each connection, so neither a redirect nor a name that changes its address gets
    past it.
    """

    def __init__(self, chosen_url: str) -> None:
        self._chosen: set[str] = set()
        with suppress(ValueError):
            found = addresses_of(urlsplit(chosen_url).hostname or "")
            # A public site could list a private address beside its own.
            if not any(map(_is_public, found)):
                self._chosen = set(found)

    def allows(self, address: str) -> bool:
        return address in self._chosen or _is_public(address)

    def check(self, address: str) -> None:
        if not self.allows(address):
            raise PermissionError(0, f"{address} is a private address")

    def proxy_for(self, scheme: str, host: str) -> SplitResult | None:
        """The user's proxy, if any. It makes the connection, so the host is checked here."""
        proxy = getproxies().get(scheme)
        if not proxy or proxy_bypass(host):
            return None
        addresses = addresses_of(host)
        for address in addresses:
            self.check(address)
        if any(ipaddress.ip_address(address).is_loopback for address in addresses):
            return None
        return urlsplit(proxy if "://" in proxy else f"http://{proxy}")


def addresses_of(host: str) -> list[str]:
    with suppress(OSError, ValueError):
        return [str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)]
    return []


def _is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_global
