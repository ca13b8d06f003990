"""Fetching a pinned file: resumed where it stopped, and kept only if its checksum is right."""

import os
import time
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import requests
from huggingface_hub.errors import OfflineModeIsEnabled
from huggingface_hub.utils import http_stream_backoff, httpx
from pypi_simple import PyPISimple
from rattler import Channel

from cutline.errors import ModelError
from cutline.runtime.checksums import checksum_of
from cutline.runtime.model import Model

# A stall is an attempt that gets no further than one before it.
_MOST_STALLS = 3
# A mirror may say nothing while it fills its own cache.
_CONNECTING_SECONDS, _SILENT_SECONDS = 15, 300
_FAILURES = (httpx.HTTPError, requests.RequestException, OfflineModeIsEnabled)


def download(
    model: type[Model], path: Path, size: int, checksum: str, report: Callable[[int, int], None]
) -> None:
    """`report` is told how many bytes are there, and of how many."""
    path.touch()
    furthest, stalls = path.stat().st_size, 0
    while path.stat().st_size < size:
        try:
            _fetch_rest(_address(model, path.name), path, lambda done: report(done, size))
            break
        except _FAILURES as error:
            stalls = 0 if path.stat().st_size > furthest else stalls + 1
            furthest = max(furthest, path.stat().st_size)
            if stalls == _MOST_STALLS or _status(error) == HTTPStatus.TOO_MANY_REQUESTS:
                raise ModelError(
                    f"could not download {path.name} of {model.SOURCE} from {model.ORIGIN}: "
                    f"{_cause(error)}. Check the connection and try again; the download goes on "
                    "where it stopped. To work offline, copy a filled models folder from another "
                    "machine and set CUTLINE_MODELS to it."
                ) from error
            time.sleep(stalls)
    if checksum_of(path) != checksum:
        path.unlink()
        raise ModelError(
            f"{path.name} of {model.SOURCE} arrived with the wrong checksum and was deleted. "
            "Try again; if it recurs, a proxy or mirror is changing the file."
        )
    report(size, size)


def _address(model: type[Model], name: str) -> str:
    match model.ORIGIN:
        case "huggingface":
            hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
            return f"{hub}/{model.SOURCE}/resolve/{model.REVISION}/{name}"
        case "conda-forge":
            return f"{Channel('conda-forge').base_url}noarch/{name}"
        case _:
            timeouts = (_CONNECTING_SECONDS, _SILENT_SECONDS)
            with PyPISimple() as index:
                page = index.get_project_page(model.SOURCE, timeout=timeouts)
            return {package.filename: package.url for package in page.packages}[name]


def _fetch_rest(url: str, path: Path, advance: Callable[[int], None]) -> None:
    """The hub's client waits out a 429. Its own downloader would lose up to 10 MB at each drop."""
    with http_stream_backoff(
        "GET",
        url,
        headers={"Range": f"bytes={path.stat().st_size}-", "Accept-Encoding": "identity"},
        timeout=httpx.Timeout(_SILENT_SECONDS, connect=_CONNECTING_SECONDS),
        retry_on_exceptions=(),
        retry_on_status_codes=HTTPStatus.TOO_MANY_REQUESTS,
    ) as response:
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with path.open("ab" if resumed else "wb") as output:
            for chunk in response.iter_bytes():
                output.write(chunk)
                advance(output.tell())


def _status(error: Exception) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)


def _cause(error: Exception) -> str:
    if status := _status(error):
        return f"the server answered {status}"
    if isinstance(error, OfflineModeIsEnabled):
        return "HF_HUB_OFFLINE is set"
    if "certificate" in str(error).lower():
        return "the server's certificate is not trusted"
    if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | requests.ConnectionError):
        return "the server cannot be reached"
    return "the connection was lost"
