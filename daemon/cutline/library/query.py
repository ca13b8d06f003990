"""A query's words, and its filters: `site:example.org object:"hot dog" since:2026-05-01`."""

import re
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from math import isfinite
from pathlib import Path
from typing import get_args

from cutline.errors import UsageError
from cutline.records import ImageType
from cutline.urls import site_of

MAX_QUERY = 500
FILTERS = ("object", "scene", "perceptual", "abstract", "type", "site", "since", "until")

_FILTER = re.compile(rf"""(?<!\S)({"|".join(FILTERS)}):(?:["“]([^"”]+)["”]|(\S+))""", re.I)
_AGO = re.compile(r"([0-9]{1,4})([hdw])")
_ID = re.compile(r"[0-9]{1,18}")
_HOURS = {"h": 1, "d": 24, "w": 7 * 24}


@dataclass
class Query:
    text: str
    filters: list[tuple[str, str]] = field(default_factory=list)
    since: float = float("-inf")
    until: float = float("inf")

    def scope(self) -> dict[str, str | float]:
        """Its conditions on where and when. Of several sites, a hit is on the narrowest."""
        period = {"since": self.since, "until": self.until}
        sites = sorted((site_of(value) for name, value in self.filters if name == "site"), key=len)
        scope: dict[str, str | float] = {"site": sites[-1]} if sites else {}
        return scope | {name: end for name, end in period.items() if isfinite(end)}


def parse_query(text: str) -> Query:
    if len(text) > MAX_QUERY:
        raise UsageError(f"a query may have at most {MAX_QUERY} characters")
    text = text.encode(errors="replace").decode()
    query = Query(" ".join(_FILTER.sub(" ", text).split()))
    for name, quoted, bare in _FILTER.findall(text):
        name, value = name.lower(), quoted or bare
        if name in ("since", "until"):
            setattr(query, name, moment(value, is_end=name == "until"))
        elif name == "type" and value.lower() not in get_args(ImageType):
            raise UsageError(f"a type is one of {', '.join(get_args(ImageType))}, not {value}")
        else:
            query.filters.append((name, value))
    return query


def as_image_id(name: str) -> int | None:
    """A number is a hit's id, unless a file has that name."""
    return int(name) if _ID.fullmatch(name) and not Path(name).exists() else None


def moment(text: str, *, is_end: bool) -> float:
    """Seconds since 1970. A day is a local one, and a period that ends with it includes it."""
    if ago := _AGO.fullmatch(text):
        return (datetime.now() - timedelta(hours=int(ago[1]) * _HOURS[ago[2]])).timestamp()
    try:
        if "T" in text or ":" in text:
            return datetime.fromisoformat(text).timestamp()
        day = date.fromisoformat(text) + timedelta(days=is_end)
        return datetime.combine(day, time()).timestamp()
    except (ValueError, OverflowError, OSError) as error:
        raise UsageError(
            f"{text} is no time like 2026-05-31, 2026-05-31T14:00, 3h, 2d or 1w"
        ) from error
