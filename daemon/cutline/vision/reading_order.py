"""The order in which a person reads the lines of an image: downwards, and a column at a time."""

from dataclasses import dataclass
from itertools import pairwise
from statistics import median

# Lines' boxes have margins, which overlap by up to this share of their size.
_MARGIN = 0.25
# Lines side by side are columns of prose if they are this long; shorter ones are a table's cells.
_WORDS_IN_PROSE = 3


@dataclass(frozen=True)
class TextLine:
    """Lengths are in the image's pixels."""

    text: str
    confidence: float
    left: float
    top: float
    right: float
    bottom: float
    size: float


def in_reading_order(lines: list[TextLine]) -> list[TextLine]:
    if len(lines) < 2:
        return lines
    columns, rows = _runs(lines, "left", "right"), _runs(lines, "top", "bottom")
    if len(columns) > 1 and (len(rows) == 1 or all(map(_is_prose, columns))):
        parts = columns
    elif len(rows) > 1:
        parts = _joined(rows)
    else:
        return sorted(lines, key=lambda line: (line.top, line.left))
    return [line for part in parts for line in in_reading_order(part)]


def title_of(lines: list[TextLine]) -> str | None:
    """The first line, if it is a phrase that stands above the rest and is no smaller."""
    if len(lines) < 3:
        return None
    first, *rest = lines
    is_apart = all(line.top > (first.top + first.bottom) / 2 for line in rest)
    is_large = first.size >= 1.08 * median(line.size for line in rest)
    # One word at the top of a drawing is mostly a label, unless it is the largest by far.
    is_label = " " not in first.text and first.size < 1.3 * max(line.size for line in rest)
    is_phrase = sum(map(str.isalpha, first.text)) > 3 and not is_label
    return first.text if is_apart and is_large and is_phrase else None


def _runs(lines: list[TextLine], start: str, end: str) -> list[list[TextLine]]:
    """The groups that clear gaps part, in one direction."""
    runs: list[list[TextLine]] = []
    reach = float("-inf")
    for line in sorted(lines, key=lambda line: getattr(line, start) + _MARGIN * line.size):
        if getattr(line, start) + _MARGIN * line.size > reach:
            runs.append([])
        runs[-1].append(line)
        reach = max(reach, getattr(line, end) - _MARGIN * line.size)
    return runs


def _joined(rows: list[list[TextLine]]) -> list[list[TextLine]]:
    """Rows that run through the same columns of prose, such as those under a heading, as one."""
    parts = [rows[0]]
    for above, row in pairwise(rows):
        columns = _runs(parts[-1] + row, "left", "right")
        goes_on = len(above) > 1 or len(parts[-1]) > 1
        if goes_on and len(columns) > 1 and all(map(_is_prose, columns)):
            parts[-1] = parts[-1] + row
        else:
            parts.append(row)
    return parts if len(parts) > 1 else rows


def _is_prose(column: list[TextLine]) -> bool:
    words = median(len(line.text.split()) for line in column)
    return len(column) > 1 and words >= _WORDS_IN_PROSE
