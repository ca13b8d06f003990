"""A self-contained HTML report: each image with its outlines and its description."""

import base64
import io
from contextlib import suppress
from html import escape
from pathlib import Path

from cutline.cli import outline
from cutline.errors import CutlineError
from cutline.records import Description, PageDescription
from cutline.sources.page import OpenPage
from cutline.vision.decoding import UnreadableImageError, decode

_HEAD = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Cutline report</title>
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
"""


class Report:
    def __init__(self) -> None:
        self._sections: list[str] = []

    def add(self, described: PageDescription, page: OpenPage | None) -> None:
        """Call it while the page is open, since its images are copied in."""
        self._sections.append(f"<h1>{escape(described.title or described.source)}</h1>")
        if described.error:
            self._sections.append(f"<p>Not read: {escape(described.error)}</p>")
        for position, image in outline.worth_showing(described).items():
            picture = _picture(page, position, image) if page else ""
            summary = f"<p class=summary>{escape(image.summary)}</p>" if image.summary else ""
            self._sections.append(
                f"<article><div>{picture}</div><div>{summary}{_details(image)}</div></article>"
            )

    def write(self, path: Path) -> None:
        style = Path(__file__).with_suffix(".css").read_text("utf-8")
        body = "\n".join(self._sections)
        try:
            path.write_text(f"{_HEAD}<style>{style}</style><main>{body}</main>", "utf-8", "replace")
        except OSError as error:
            raise CutlineError(f"could not write {path}: {error.strerror}") from error


def _picture(page: OpenPage, position: int, image: Description) -> str:
    with suppress(UnreadableImageError):
        if content := page.content(position):
            copy = io.BytesIO()
            decode(content).image.save(copy, "JPEG", quality=85)
            source = f"data:image/jpeg;base64,{base64.b64encode(copy.getvalue()).decode()}"
            alt = escape(image.alt or "")
            return f'<figure><img src="{source}" alt="{alt}">{_outlines(image)}</figure>'
    return ""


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
    for name, entries in outline.rows(image):
        parts = (
            escape(text) + (f" <small>({escape(note)})</small>" if note else "")
            for text, note in entries
        )
        rows.append(f"<dt>{name}</dt><dd>{', '.join(parts)}</dd>")
    return f"<dl>{''.join(rows)}</dl>"
