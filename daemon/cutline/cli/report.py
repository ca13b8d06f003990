"""A self-contained HTML report: each image with its outlines and its description."""

import base64
from collections.abc import Sequence
from html import escape
from pathlib import Path

from cutline.errors import UsageError
from cutline.records import Description, PageDescription
from cutline.render.rows import all_rows, worth_showing
from cutline.sources.listing import Source

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Cutline report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
"""


class Report:
    """Written page by page, so that a run that is stopped leaves what it had."""

    def __init__(self, path: Path, sources: Sequence[Source]) -> None:
        if path.is_dir() or not path.parent.is_dir():
            raise UsageError(f"--html {path}: not a file in an existing folder")
        if path.is_file() and path.stat().st_size:
            if not is_report(path):
                raise UsageError(f"--html {path}: this file exists, and is no report of Cutline's")
            files = {source.location for source in sources}
            if any(Path(file).is_file() and path.samefile(file) for file in files):
                raise UsageError(f"--html {path}: the report would overwrite this source")
        self._path = path
        self._has_begun = False

    def add(self, page: PageDescription, pictures: dict[int, bytes]) -> None:
        parts = [f"<h1>{escape(page.title or page.source)}</h1>"]
        if page.error:
            parts.append(f"<p>Not read: {escape(page.error)}</p>")
        for position, image in worth_showing(page).items():
            picture = _picture(pictures[position], image) if position in pictures else ""
            summary = f"<p class=summary>{escape(image.summary)}</p>" if image.summary else ""
            text = summary + _details(image)
            parts.append(f"<article><div>{picture}</div><div>{text}</div></article>")
        if not self._has_begun:
            style = Path(__file__).with_suffix(".css").read_text("utf-8")
            parts.insert(0, f"{_HEAD}<style>{style}</style><main>")
        with self._path.open("ab" if self._has_begun else "wb") as file:
            file.write("\n".join(parts).encode(errors="replace"))
        self._has_begun = True


def is_report(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(_HEAD)) == _HEAD.encode()


def _picture(jpeg: bytes, image: Description) -> str:
    source = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"
    alt = escape(image.alt or "")
    return f'<figure><img src="{source}" alt="{alt}">{_outlines(image)}</figure>'


def _outlines(image: Description) -> str:
    paths = []
    for region in image.regions:
        if region.label:
            rings = (" ".join(f"{x},{y}" for x, y in ring) for ring in region.outline)
            steps = "".join(f"M{ring}Z" for ring in rings)
            paths.append(f'<path d="{steps}"><title>{escape(region.label)}</title></path>')
    drawing = "".join(paths)
    return f'<svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">{drawing}</svg>'


def _details(image: Description) -> str:
    rows = []
    for row in all_rows(image):
        parts = (
            escape(item.text) + (f" <small>({escape(item.note)})</small>" if item.note else "")
            for item in row.items
        )
        rows.append(f"<dt>{row.name}</dt><dd>{', '.join(parts)}</dd>")
    return f"<dl>{''.join(rows)}</dl>"
