"""Pages fetched without a browser."""

import asyncio
import socket
import ssl
import string
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, urljoin, urlsplit

import aiohttp
import truststore
from w3lib.encoding import html_to_unicode
from yarl import URL

from cutline.errors import SourceError
from cutline.page.markup import read_html
from cutline.page.snapshot import Snapshot, lone_image
from cutline.sources.guard import AddressGuard
from cutline.sources.page import MAX_FILE_BYTES, TOO_LARGE, OpenPage, inline_image, is_html
from cutline.sources.unread import check_without_scripts, refresh_target, why_not_type
from cutline.urls import split_login

USER_AGENT = "Cutline"

_TIMEOUT = aiohttp.ClientTimeout(total=30)
_MOST_REDIRECTS = 10
_LONGEST_HEADER = 256 * 1024  # As in Chromium.
# What a browser leaves as it is written.
_UNESCAPED = "".join(set(string.punctuation) - set('"<>'))


class StatusError(SourceError):
    def __init__(self, status: int, retry_after: str = "") -> None:
        super().__init__(f"the server answered {status}")
        self.status, self.retry_after = status, retry_after


@dataclass(frozen=True)
class Answer:
    url: str
    media_type: str
    body: bytes
    robots_tags: tuple[str, ...] = ()
    """Its X-Robots-Tag headers."""

    @cached_property
    def snapshot(self) -> Snapshot | None:
        """None unless it is a web page."""
        is_untyped_markup = not self.media_type and self.body.lstrip().startswith(b"<")
        if not (is_html(self.media_type, self.body) or is_untyped_markup):
            return None
        return read_html(html_to_unicode(self.media_type, self.body)[1], self.url)


class Fetcher(ExitStack):
    def __init__(self, chosen_url: str) -> None:
        super().__init__()
        url, self._login = split_login(chosen_url)
        self._guard = AddressGuard(url)
        self._loop = self.enter_context(asyncio.Runner())
        self._sessions = self._loop.run(self._open_sessions())
        self.callback(lambda: [self._loop.run(session.close()) for session in self._sessions])

    def get(self, url: str, admit: Callable[[str], object] = str) -> Answer:
        """`admit` is given each address on the way, and may wait, or raise SourceError."""
        for _ in range(_MOST_REDIRECTS + 1):
            admit(url)
            try:
                outcome = self._loop.run(self._get(url))
            except TimeoutError as error:
                raise SourceError(f"no whole answer within {_TIMEOUT.total:.0f} seconds") from error
            except aiohttp.ClientConnectorError as error:
                raise SourceError(f"cannot reach {error.host}: {error.strerror}") from error
            except (aiohttp.ClientError, ValueError, OSError) as error:
                raise SourceError(f"could not be fetched: {error}") from error
            if isinstance(outcome, Answer):
                return outcome
            url = outcome
        raise SourceError(f"more than {_MOST_REDIRECTS} redirects")

    async def _open_sessions(self) -> list[aiohttp.ClientSession]:
        """A guarded one, and one for the user's own proxy."""
        certificates = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        return [
            aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(socket_factory=factory, ssl=certificates),
                max_line_size=_LONGEST_HEADER,
                max_field_size=_LONGEST_HEADER,
                timeout=_TIMEOUT,
                headers={"User-Agent": USER_AGENT},
            )
            for factory in (self._guarded_socket, None)
        ]

    def _guarded_socket(self, info: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (address, *_) = info
        self._guard.check(address)
        return socket.socket(family, kind, protocol)

    async def _get(self, url: str) -> Answer | str:
        """The answer, or the address that it points to."""
        parts = urlsplit(url)
        proxy = self._guard.proxy_for(parts.scheme, parts.hostname or "")
        url, login = split_login(url)
        if login is None and self._login and self._login.is_for(url):
            login = self._login
        async with self._sessions[proxy is not None].get(
            _as_sent(url),
            headers={"Authorization": login.header} if login else {},
            proxy=proxy.geturl() if proxy else None,
            allow_redirects=False,
        ) as response:
            if response.status // 100 == 3 and "Location" in response.headers:
                # Like a browser, send the header's bytes back whatever their encoding.
                location = response.headers["Location"]
                return urljoin(url, quote(location, string.punctuation, errors="surrogateescape"))
            if not response.ok:
                raise StatusError(response.status, response.headers.get("Retry-After", ""))
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > MAX_FILE_BYTES:
                    raise SourceError(TOO_LARGE)
            tags = tuple(response.headers.getall("X-Robots-Tag", ()))
            return Answer(url, response.headers.get("Content-Type", ""), bytes(body), tags)


def _as_sent(url: str) -> URL:
    """With its escapes untouched, since a signature may cover them."""
    parts = urlsplit(url)
    path = urlsplit(urljoin(url, parts.path)).path if "/." in parts.path else parts.path
    target = quote(f"{path or '/'}{'?' * bool(parts.query)}{parts.query}", _UNESCAPED)
    return URL(f"{URL(url).origin()}{target}", encoded=True)


def follow_refreshes(url: str, fetch: Callable[[str], Answer]) -> Answer:
    """The answer where a reader ends up, since a page may forward them as a server does."""
    for _ in range(_MOST_REDIRECTS + 1):
        answer = fetch(url)
        if not (target := answer.snapshot and refresh_target(answer.snapshot)):
            return answer
        url = target
    raise SourceError(f"more than {_MOST_REDIRECTS} redirects")


def page_of(answer: Answer, fetch: Callable[[str], Answer]) -> OpenPage:
    def fetch_image(picture: int, address: str) -> bytes | None:
        with suppress(SourceError):
            return fetch(address).body
        return None

    if answer.snapshot is None:
        from cutline.vision.formats import is_image  # Pillow is slow to import.

        if not is_image(answer.body):
            raise SourceError(why_not_type(answer.media_type))
        return OpenPage(lone_image(answer.url), lambda *_: answer.body, asked=0)
    check_without_scripts(answer.snapshot)
    return OpenPage(answer.snapshot, lambda _, address: inline_image(address), fetch_image)


@contextmanager
def fetch_page(url: str) -> Iterator[OpenPage]:
    with Fetcher(url) as fetcher:
        yield page_of(follow_refreshes(url, fetcher.get), fetcher.get)
