"""cutline search"""

from argparse import Namespace
from datetime import datetime
from pathlib import Path

import msgspec

from cutline.cli.console import complain, print_json, printable
from cutline.cli.progress import fetch_missing_models
from cutline.engine import Engine
from cutline.errors import SourceError, UsageError
from cutline.library import store
from cutline.library.entries import Found, Hit, Search
from cutline.library.query import FILTERS, as_image_id, parse_query
from cutline.server import client, remote
from cutline.sources.listing import as_unicode
from cutline.sources.saved import read_file


def run(options: Namespace) -> int:
    filters = [f'{name}:"{value}"' for name in FILTERS for value in getattr(options, name)]
    text = as_unicode(" ".join([*options.query, *filters]))
    parse_query(text)
    search = Search(text, options.limit, as_image_id(options.like or ""))
    if options.like and search.like is None:
        try:
            search.image = read_file(Path(options.like))
        except SourceError as error:
            raise UsageError(f"--like {options.like}: {error}") from error
    found = _find(search)
    if found and found.stale:
        complain(f"{found.stale:,} records may be missed until `cutline reindex` has rebuilt them")
    if options.json:
        print_json(found or Found())
    elif found is None:
        print("The library is empty. `describe --remember` and the card's Keep button fill it.")
    elif not found.hits:
        print("Nothing matches.")
    else:
        _print(found)
    return 0


def _find(search: Search) -> Found | None:
    if store.is_empty():
        return None
    fetch_missing_models(engine := Engine(), "facets")
    if daemon := remote.connect():
        answer = client.call(daemon.port, "POST", "/v1/search", search)
        return msgspec.json.decode(answer, type=Found)
    from cutline.library.search import Searcher

    return Searcher(engine).search(search)


def _print(found: Found) -> None:
    blocks = []
    for group in found.groups:
        lines = [line for number in group.hits for line in _lines(found.hits[number])]
        blocks.append("\n".join(map(printable, [group.label.capitalize(), *lines])))
    print("\n\n".join(blocks))


def _lines(hit: Hit) -> list[str]:
    day = datetime.fromisoformat(hit.seen).astimezone().date()
    is_alone = hit.index is None or hit.url.endswith(hit.source)
    where = hit.source if is_alone else f"{hit.source}, image {hit.index}"
    return [
        f"{hit.id:>6}  {hit.summary or hit.url}",
        f"{'':8}{where}, {day}",
        f"{'':8}Why: {'; '.join(hit.why)}",
    ]
