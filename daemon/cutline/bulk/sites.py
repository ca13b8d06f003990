"""Learning which images the sites in a folder or an archive repeat on their pages."""

from collections import Counter, defaultdict
from contextlib import suppress

from msgspec.structs import replace

from cutline.bulk.jobs import opened
from cutline.page.site import LEAST_REPEATS, Placement, placements, profile_of
from cutline.sources.listing import Source
from cutline.sources.opener import Opener
from cutline.sources.saved import PAGE_SUFFIXES
from cutline.urls import server_of

_PAGES_SAMPLED = 12


def with_site_profiles(sources: list[Source]) -> list[Source]:
    """Before the work is shared out, so that no page's result depends on who gets it."""
    sites: defaultdict[str, list[Source]] = defaultdict(list)
    for source in sources:
        sites[_site_of(source)].append(source)
    profiles = {
        site: _profile(pages)
        for site, pages in sites.items()
        if site and len(pages) >= LEAST_REPEATS
    }
    return [replace(one, site=profiles.get(_site_of(one), frozenset())) for one in sources]


def _site_of(source: Source) -> str:
    if source.offset is not None:
        return server_of(source.name)
    return (source.root or "") if source.location.lower().endswith(PAGE_SUFFIXES) else ""


def _profile(pages: list[Source]) -> frozenset[Placement]:
    step = -(-len(pages) // _PAGES_SAMPLED)
    # Copies of one page repeat all of its images.
    by_title: dict[str, set[Placement]] = {}
    with Opener(render=False) as opener:
        for source in pages[::step]:
            # Whatever is wrong with a page is reported in its turn.
            with suppress(Exception), opened(source, opener) as page:
                by_title[page.snapshot.title or source.name] = set(placements(page.snapshot))
    return profile_of(Counter(one for found in by_title.values() for one in found), len(by_title))
