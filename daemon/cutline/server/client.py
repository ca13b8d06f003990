"""Talking to the running daemon."""

import hmac
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from cutline import folders
from cutline.errors import CutlineError
from cutline.server import HOST, credentials
from cutline.server.messages import Status

_LOST = "the daemon stopped answering; run this again"


class RefusalError(CutlineError):
    pass


def port_file() -> Path:
    """Where a daemon notes its port. One that was killed leaves the file behind."""
    return folders.home() / "port"


def lock_file() -> Path:
    """Locked for as long as a daemon runs."""
    return folders.home() / "daemon.lock"


def running_port() -> int | None:
    """The port of the user's daemon, once it has proved that it is theirs."""
    with suppress(OSError, ValueError, OverflowError, HTTPException, KeyError):
        port, nonce = int(port_file().read_text("ascii")), secrets.token_hex(16)
        with closing(HTTPConnection(HOST, port, timeout=10)) as connection:
            connection.request("GET", f"/v1/handshake?nonce={nonce}")
            answer = msgspec.json.decode(connection.getresponse().read(1000), type=dict[str, str])
        expected = credentials.proof(credentials.token(), port, nonce)
        if hmac.compare_digest(answer["proof"].encode(), expected.encode()):
            return port
    return None


def call(port: int, method: str, path: str, body: object = None) -> bytes:
    with _request(port, method, path, body) as response:
        return response.read()


def lines(port: int, path: str, body: object) -> Iterator[dict[str, Any]]:
    with _request(port, "POST", path, body) as response:
        for line in map(msgspec.json.decode, response):
            if "error" in line:
                raise RefusalError(line["error"])
            if "done" in line:
                return
            yield line
    raise CutlineError(_LOST)


def status(port: int) -> Status:
    return msgspec.json.decode(call(port, "GET", "/v1/status"), type=Status)


def version(port: int) -> str:
    """It asks nothing of the rest of the status, which may differ in another version."""
    return str(msgspec.json.decode(call(port, "GET", "/v1/status"))["version"])


def stop(port: int) -> None:
    call(port, "POST", "/v1/stop")
    try:
        FileLock(lock_file(), timeout=15).acquire().lock.release()
    except Timeout as error:
        raise CutlineError("the daemon was asked to stop, but is still running") from error


@contextmanager
def _request(port: int, method: str, path: str, body: object) -> Iterator[HTTPResponse]:
    headers = {"Authorization": f"Bearer {credentials.token()}"}
    try:
        with closing(HTTPConnection(HOST, port, timeout=600)) as connection:
            content = None if body is None else msgspec.json.encode(body)
            connection.request(method, path, content, headers)
            response = connection.getresponse()
            if response.status != 200:
                raise RefusalError(msgspec.json.decode(response.read())["error"])
            yield response
    except (OSError, HTTPException, msgspec.DecodeError) as error:
        raise CutlineError(_LOST) from error
