"""The options that `describe` and `crawl` share, checked and turned into the work to do."""

import re
from argparse import Namespace
from pathlib import Path

from w3lib.encoding import html_to_unicode

from cutline.bulk.jobs import Work
from cutline.errors import SourceError, UsageError
from cutline.records import Request
from cutline.sources.saved import read_file

# A spreadsheet quotes a cell with a comma or a quotation mark, and may add empty cells.
_CELL = re.compile(r'"((?:[^"]|"")*+)"')


def work_from(options: Namespace, *, render: bool) -> Work:
    labels = _read_labels(options.labels) if options.labels else ()
    request = Request.checked(options.depth, labels, options.ask, remember=options.remember)
    return Work(request, render, options.remember, copy_pictures=bool(options.html))


def _read_labels(name: str) -> tuple[str, ...]:
    try:
        _, text = html_to_unicode(None, read_file(Path(name)))
    except SourceError as error:
        raise UsageError(f"--labels {name}: {error}") from error
    labels = tuple(dict.fromkeys(filter(None, map(_label_in, text.splitlines()))))
    if not labels:
        raise UsageError(f"--labels {name}: the file holds no label")
    return labels


def _label_in(line: str) -> str:
    line = line.strip().rstrip(",;\t ")
    return cell[1].replace('""', '"').strip() if (cell := _CELL.fullmatch(line)) else line
