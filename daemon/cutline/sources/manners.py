"""Fetching as a crawler should: only what robots.txt allows, and not too often."""

import time
from collections.abc import Callable
from urllib.parse import urlsplit

from protego import Protego

from cutline.errors import SourceError
from cutline.sources.web import USER_AGENT, Answer, Fetcher, StatusError

_ROBOTS_BYTES = 500 << 10
_LONGEST_DELAY = 120


class OffLimitsError(SourceError):
    """An address that is left alone on purpose."""


class ForbiddenError(OffLimitsError):
    pass


class PoliteFetcher:
    def __init__(self, fetcher: Fetcher, delay: float) -> None:
        self._fetcher, self._delay = fetcher, delay
        self._rules: dict[str, Protego | str] = {}
        """By origin; or else why they are unknown."""
        self._last_request: dict[str, float] = {}

    def get(self, url: str, check: Callable[[str], object] = str) -> Answer:
        """`check` is given each address on the way, and may raise OffLimitsError."""

        def admit(address: str) -> None:
            check(address)
            self._await_turn(address)

        return self._fetcher.get(url, admit)

    def _await_turn(self, url: str) -> None:
        origin = _origin(url)
        if origin not in self._rules:
            self._rules[origin] = self._read_rules(origin)
            self._last_request[origin] = time.monotonic()
        rules = self._rules[origin]
        if isinstance(rules, str):
            raise OffLimitsError(rules)
        if not rules.can_fetch(url, USER_AGENT):
            raise ForbiddenError("the site's robots.txt forbids it")
        if (asked := rules.crawl_delay(USER_AGENT) or 0) > max(_LONGEST_DELAY, self._delay):
            raise OffLimitsError(f"the site's robots.txt wants {asked:.0f} s between requests")
        time.sleep(max(self._last_request[origin] + max(asked, self._delay) - time.monotonic(), 0))
        self._last_request[origin] = time.monotonic()

    def _read_rules(self, origin: str) -> Protego | str:
        """As in RFC 9309, a missing file allows all, and one that cannot be reached nothing."""
        try:
            body = self._fetcher.get(f"{origin}/robots.txt").body
        except SourceError as error:
            if not (isinstance(error, StatusError) and error.status < 500 and error.status != 429):
                return f"the site's robots.txt could not be read: {error}"
            body = b""
        return Protego.parse(body[:_ROBOTS_BYTES].decode("utf-8-sig", "replace"))


def _origin(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise OffLimitsError("not a web address") from error
    if parts.scheme not in ("http", "https"):
        raise OffLimitsError("not a web address")
    return f"{parts.scheme}://{parts.netloc.lower()}"
