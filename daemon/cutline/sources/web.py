"""Pages fetched without a browser."""

import asyncio
import ipaddress
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit
from urllib.request import getproxies

import aiohttp
from w3lib.encoding import html_to_unicode

from cutline.errors import SourceError
from cutline.page.markup import read_html
from cutline.page.snapshot import lone_image
from cutline.sources.page import MAX_FILE_BYTES, OpenPage, inline_image

_TIMEOUT = aiohttp.ClientTimeout(total=30)


class AddressGuard:
    """Opens sockets to public addresses, and to the hosts that the user chose.

    It is asked at each connection, so neither a redirect nor a name that changes its address lets
    a page lead us into the user's own network.
    """

    def __init__(self, chosen_url: str) -> None:
        self._chosen: set[str] = set()
        for url in (chosen_url, *getproxies().values()):
            with suppress(OSError, ValueError):
                if host := urlsplit(url).hostname:
                    self._chosen |= {str(info[4][0]) for info in socket.getaddrinfo(host, None)}

    def allows(self, address: str) -> bool:
        return address in self._chosen or ipaddress.ip_address(address).is_global

    def open_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (address, *_) = info
        if not self.allows(address):
            raise PermissionError(0, f"{address} is a private address")
        return socket.socket(family, kind, protocol)


@contextmanager
def fetch_page(url: str) -> Iterator[OpenPage]:
    with asyncio.Runner() as loop:
        session = loop.run(_open_session(AddressGuard(url)))

        def fetch_image(picture: int, address: str) -> bytes | None:
            with suppress(SourceError):
                return loop.run(_get(session, address))[2]
            return None

        try:
            final_url, media_type, body = loop.run(_get(session, url))
            if media_type.startswith("image/"):
                yield OpenPage(lone_image(final_url), lambda *_: body, asked=0)
            else:
                snapshot = read_html(html_to_unicode(media_type, body)[1], final_url)
                yield OpenPage(snapshot, lambda _, address: inline_image(address), fetch_image)
        finally:
            loop.run(session.close())


async def _open_session(guard: AddressGuard) -> aiohttp.ClientSession:
    connector = aiohttp.TCPConnector(socket_factory=guard.open_socket)
    return aiohttp.ClientSession(
        connector=connector, timeout=_TIMEOUT, trust_env=True, headers={"User-Agent": "Cutline"}
    )


async def _get(session: aiohttp.ClientSession, url: str) -> tuple[str, str, bytes]:
    """The final address, the media type and the body."""
    try:
        async with session.get(url) as response:
            if not response.ok:
                raise SourceError(f"the server answered {response.status}")
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > MAX_FILE_BYTES:
                    raise SourceError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MB")
            return str(response.url), response.headers.get("Content-Type", ""), bytes(body)
    except TimeoutError as error:
        raise SourceError(f"no whole answer within {_TIMEOUT.total:.0f} seconds") from error
    except aiohttp.ClientConnectorError as error:
        raise SourceError(f"cannot reach {error.host}: {error.strerror}") from error
    except (aiohttp.ClientError, ValueError) as error:
        raise SourceError(f"could not be fetched: {error}") from error
