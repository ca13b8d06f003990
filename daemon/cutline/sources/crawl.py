"""Walking one site, the pages nearest to the start first."""

import mimetypes
import re
from collections import Counter, deque
from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urldefrag, urlsplit

from cachetools import LRUCache, cached
from w3lib.url import canonicalize_url

from cutline.errors import SourceError, explain_or_reraise
from cutline.page.addresses import absolute
from cutline.page.site import Placement, placements, profile_of
from cutline.page.snapshot import Snapshot
from cutline.sources import politeness
from cutline.sources.page import MAX_FILE_BYTES, OpenPage
from cutline.sources.politeness import BusyError, ForbiddenError, OffLimitsError, PoliteFetcher
from cutline.sources.web import Answer, Fetcher, follow_refreshes, page_of
from cutline.urls import server_of, without_login

Visit = tuple[str, OpenPage | SourceError]

_NO_PAGE = re.compile(r"(image|audio|video|font)/|application/(pdf|zip|x-tar|octet-stream)")
_LINKS = {"a": "href", "area": "href", "frame": "src"}
_LINKS_HELD_A_PAGE = 50
# So many pages are read ahead, to learn which images the site repeats.
_LOOKAHEAD = 8


def crawl(start: str, most_pages: int, delay: float) -> Generator[Visit]:
    with Fetcher(start) as fetcher:
        walk = _Walk(without_login(start), PoliteFetcher(fetcher, delay), most_pages)
        yield from _with_site_profile(walk.visits())


class _Walk:
    def __init__(self, start: str, fetcher: PoliteFetcher, most_pages: int) -> None:
        self._start, self._fetcher, self._most_pages = start, fetcher, most_pages
        self._waiting = deque([start])
        self._known: set[str] = set()
        self._visited: set[str] = set()
        held: LRUCache[object, Answer] = LRUCache(MAX_FILE_BYTES, lambda got: len(got.body) + 1000)
        self._fetch_image = cached(held)(fetcher.get)

    def visits(self) -> Iterator[Visit]:
        tried = 0
        while self._waiting and tried < self._most_pages:
            url = self._waiting.popleft()
            tried += 1
            try:
                yield self._visit(url)
            except SourceError as error:
                if url == self._start or not isinstance(error, OffLimitsError):
                    yield url, error
                elif isinstance(error, ForbiddenError):
                    tried -= 1
                if isinstance(error, BusyError):
                    return
            except BaseException as error:
                yield url, SourceError(explain_or_reraise(error))

    def _visit(self, url: str) -> Visit:
        answer = follow_refreshes(url, lambda address: self._fetcher.get(address, self._check))
        if answer.snapshot is None:
            raise OffLimitsError(f"not a web page, but {answer.media_type or 'some other file'}")
        self._visited.add(canonicalize_url(answer.url))
        page = page_of(answer, self._fetch_image)
        if politeness.may_follow_links(answer):
            self._note_links(page.snapshot)
        return answer.url, page

    def _check(self, url: str) -> None:
        if not self._is_on_site(url):
            raise OffLimitsError(f"it leads off the site, to {url}")
        if canonicalize_url(url) in self._visited:
            raise OffLimitsError("it has been read")

    def _is_on_site(self, url: str) -> bool:
        return bool(server_of(url)) and server_of(url) == server_of(self._start)

    def _note_links(self, snapshot: Snapshot) -> None:
        for link in filter(self._is_on_site, _links(snapshot)):
            key = canonicalize_url(link)
            is_new = key not in self._known and key not in self._visited
            is_page = not _NO_PAGE.match(mimetypes.guess_type(urlsplit(link).path)[0] or "")
            if is_new and is_page and len(self._known) < _LINKS_HELD_A_PAGE * self._most_pages:
                self._known.add(key)
                self._waiting.append(link)


def _links(snapshot: Snapshot) -> Iterator[str]:
    for node in snapshot.nodes:
        if node.tag in _LINKS and not politeness.forbids_following(node.attributes.get("rel", "")):
            address = absolute(snapshot.url, node.attributes.get(_LINKS[node.tag], ""))
            with suppress(ValueError):
                yield without_login(urldefrag(address).url)


def _with_site_profile(visits: Iterator[Visit]) -> Iterator[Visit]:
    counts: Counter[Placement] = Counter()
    held: deque[tuple[Visit, set[Placement]]] = deque()
    pages = 0

    def release() -> Visit:
        (url, page), own = held.popleft()
        site = profile_of({placement: counts[placement] for placement in own}, pages)
        return url, replace(page, site=site) if isinstance(page, OpenPage) else page

    for url, page in visits:
        own = set(placements(page.snapshot)) if isinstance(page, OpenPage) else set()
        pages += isinstance(page, OpenPage)
        counts.update(own)
        held.append(((url, page), own))
        if len(held) > _LOOKAHEAD:
            yield release()
    while held:
        yield release()
