"""Fetching a pinned file: resumed where it stopped, and kept only if its checksum is right."""

import os
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path

import requests
from pypi_simple import PyPISimple
from rattler import Channel

from cutline.errors import ModelError
from cutline.runtime.manifest import Model, PinnedFile
from cutline.runtime.seal import checksum_of

_ATTEMPTS = 3
_CHUNK_BYTES = 1 << 16
# Seconds to connect, and of silence. A mirror may say nothing while it fills its own cache.
_TIMEOUTS = (15, 300)


def download(model: Model, file: PinnedFile, folder: Path, advance: Callable[[int], None]) -> None:
    """Put `file` into `folder`, telling `advance` how many of its bytes are there."""
    path = folder / file.name
    path.touch()
    for attempts_left in reversed(range(_ATTEMPTS)):
        try:
            if path.stat().st_size < file.size:
                _fetch_rest(_address(model, file), path, advance)
            break
        except requests.RequestException as error:
            if not attempts_left:
                raise ModelError(
                    f"could not download {file.name} of {model.source} from {model.origin}: "
                    f"{_cause(error)}. Check the connection and try again; the download goes on "
                    "where it stopped. To work offline, copy a filled models folder from another "
                    "machine and set CUTLINE_MODELS to it."
                ) from error
    if checksum_of(path) != file.sha256:
        path.unlink()
        raise ModelError(
            f"{file.name} of {model.source} arrived with the wrong checksum and was deleted. "
            "Try again; if it recurs, a proxy or mirror is changing the file."
        )
    advance(file.size)


def _address(model: Model, file: PinnedFile) -> str:
    match model.origin:
        case "huggingface":
            hub = os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")
            return f"{hub}/{model.source}/resolve/{model.revision}/{file.name}"
        case "conda-forge":
            return f"{Channel('conda-forge').base_url}noarch/{file.name}"
        case "pypi":
            with PyPISimple() as index:
                packages = index.get_project_page(model.source, timeout=_TIMEOUTS).packages
            return {package.filename: package.url for package in packages}[file.name]


def _fetch_rest(url: str, path: Path, advance: Callable[[int], None]) -> None:
    headers = {"Range": f"bytes={path.stat().st_size}-", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=_TIMEOUTS) as response:
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT
        with path.open("ab" if resumed else "wb") as output:
            for chunk in response.iter_content(_CHUNK_BYTES):
                output.write(chunk)
                advance(output.tell())


def _cause(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.SSLError):
        return "the server's certificate is not trusted"
    if isinstance(error, requests.ConnectionError):
        return "the server cannot be reached"
    return "the connection was lost"
