"""Fetching as a crawler should: only what robots.txt allows, and not too often."""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from email.utils import parsedate_to_datetime

from protego import Protego

from cutline.errors import SourceError
from cutline.sources.web import USER_AGENT, Answer, Fetcher, StatusError
from cutline.urls import origin_of

_ROBOTS_BYTES = 500 << 10
_LONGEST_DELAY = 120
_MOST_RETRIES = 3
# In a header, any other word before a colon names a crawler.
_RULES_WITH_VALUES = ("max-snippet", "max-image-preview", "max-video-preview", "unavailable_after")
_RULE_WITH_VALUE = re.compile(rf"(?:{'|'.join(_RULES_WITH_VALUES)})\s*+:\s*+[\w-]*", re.I)
_NO_FOLLOWING = re.compile(r"\b(nofollow|none)\b", re.I)


class OffLimitsError(SourceError):
    """An address that is left alone on purpose."""


class ForbiddenError(OffLimitsError):
    pass


class BusyError(SourceError):
    """The server has asked for more patience than a crawl has, and is left alone from now on."""


class PoliteFetcher:
    def __init__(self, fetcher: Fetcher, delay: float) -> None:
        self._fetcher, self._delay = fetcher, delay
        self._rules: dict[str, Protego | str] = {}
        """By origin; or else why they are unknown."""
        self._last_request: dict[str, float] = {}
        self._busy: dict[str, str] = {}
        """Why an origin has been given up."""

    def get(self, url: str, check: Callable[[str], object] = str) -> Answer:
        """`check` is given each address on the way, and may raise OffLimitsError."""
        latest = url

        def admit(address: str) -> None:
            nonlocal latest
            check(latest := address)
            self._await_turn(address)

        retries = 0
        while True:
            try:
                return self._fetcher.get(latest, admit)
            except StatusError as error:
                if not (error.status == 429 or (error.status == 503 and error.retry_after)):
                    raise
                self._back_off(origin_of(latest), error, retries)
                retries += 1

    def _back_off(self, origin: str, error: StatusError, retries: int) -> None:
        seconds = max(_seconds_in(error.retry_after), self._delay, 2**retries)
        if retries == _MOST_RETRIES or seconds > max(_LONGEST_DELAY, self._delay):
            wish = f"wants {seconds:.0f} s of rest" if retries < _MOST_RETRIES else "stays busy"
            self._busy[origin] = f"{error} and {wish}, so the rest of it was not read"
            raise BusyError(self._busy[origin]) from error
        time.sleep(seconds)

    def _await_turn(self, url: str) -> None:
        if not (origin := origin_of(url)):
            raise OffLimitsError("not a web address")
        if origin in self._busy:
            raise BusyError(self._busy[origin])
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


def may_follow_links(answer: Answer) -> bool:
    """By the page's robots rules, in its headers and in its meta elements."""
    rules = [rule for header in answer.robots_tags for rule in _rules_for_us(header)]
    for node in answer.snapshot.nodes if answer.snapshot else ():
        if node.tag == "meta" and node.attributes.get("name", "").lower() in ("robots", "cutline"):
            rules.append(node.attributes.get("content", ""))
    return not any(map(forbids_following, rules))


def forbids_following(rules: str) -> bool:
    return _NO_FOLLOWING.search(_RULE_WITH_VALUE.sub("", rules)) is not None


def _rules_for_us(header: str) -> Iterator[str]:
    """A crawler's name and a colon address the rules that follow to it alone."""
    is_for_us = True
    for rule in header.lower().split(","):
        name, colon, rest = rule.partition(":")
        if colon and name.strip() not in _RULES_WITH_VALUES and " " not in name.strip():
            is_for_us, rule = name.strip() in (USER_AGENT.lower(), "*"), rest
        if is_for_us:
            yield rule


def _seconds_in(retry_after: str) -> float:
    """The header gives a number or a date."""
    with suppress(ValueError, OverflowError):
        if retry_after.strip().isdecimal():
            return float(retry_after)
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
