"""cutline describe"""

import sys
from argparse import Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
from w3lib.encoding import html_to_unicode

from cutline.api import describe_open_page
from cutline.cli.console import complain, fetch_missing_models, show_warnings
from cutline.errors import SourceError, UsageError
from cutline.records import MAX_LABELS, MAX_QUESTION, PageDescription, Request
from cutline.runtime import store
from cutline.sources.opener import Opener
from cutline.sources.saved import read_file

if TYPE_CHECKING:
    from cutline.cli.report import Report


def run(options: Namespace) -> int:
    show_warnings()
    labels = _read_labels(options.labels) if options.labels else ()
    if options.ask is not None and not 0 < len(options.ask.strip()) <= MAX_QUESTION:
        raise UsageError(f"--ask takes a question of 1 to {MAX_QUESTION} characters")
    request = Request("full" if options.ask else options.depth, labels, options.ask)
    report = _new_report(options) if options.html else None
    failed = False
    with Opener(render=not options.no_render) as opener:
        for source in options.sources:
            described = _describe(opener, source, request, report)
            failed = failed or described.error is not None
            _print(described, as_json=options.json)
    if report:
        report.write(Path(options.html))
    return int(failed)


def _describe(
    opener: Opener,
    source: str,
    request: Request,
    report: "Report | None",
) -> PageDescription:
    # A file name need not be valid Unicode, but JSON must be.
    name = source.encode(errors="replace").decode()
    try:
        with opener.open(source) as page:
            if request.depth == "full" and sys.stdout.isatty() and store.missing("full"):
                fetch_missing_models(
                    "facets"
                )  # The user need not wait for a download to see these.
                _print(describe_open_page(name, page, Request()), as_json=False)
            fetch_missing_models(request.depth)
            described = describe_open_page(name, page, request)
            if report:
                report.add(described, page)
    except SourceError as error:
        complain(f"{name}: {error}")
        described = PageDescription(source=name, error=str(error))
        if report:
            report.add(described, None)
    return described


def _print(described: PageDescription, *, as_json: bool) -> None:
    if as_json:
        sys.stdout.buffer.write(msgspec.json.encode(described) + b"\n")
        sys.stdout.flush()
    elif described.error is None:
        from cutline.cli.terminal import print_page  # Imported late, since rich is slow to load.

        print_page(described)


def _new_report(options: Namespace) -> "Report":
    from cutline.cli.report import Report

    target = Path(options.html)
    if target.is_dir() or not target.parent.is_dir():
        raise UsageError(f"--html {target}: not a file in an existing folder")
    if any(target.resolve() == Path(source).resolve() for source in options.sources):
        raise UsageError(f"--html {target}: the report would overwrite this source")
    return Report()


def _read_labels(name: str) -> tuple[str, ...]:
    try:
        _, text = html_to_unicode(None, read_file(Path(name)))
    except SourceError as error:
        raise UsageError(f"--labels {name}: {error}") from error
    labels = tuple(dict.fromkeys(filter(None, map(str.strip, text.splitlines()))))
    if "\0" in text or not 0 < len(labels) <= MAX_LABELS:
        raise UsageError(
            f"--labels {name}: must be text with 1 to {MAX_LABELS:,} labels, one a line"
        )
    return labels
