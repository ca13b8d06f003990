"""Talking to the running daemon."""

import hmac
import secrets
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path

import msgspec

from cutline import folders
from cutline.server import credentials

HOST = "127.0.0.1"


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
        answer = msgspec.json.decode(
            _request(port, "GET", f"/v1/handshake?nonce={nonce}", {}), type=dict[str, str]
        )
        if hmac.compare_digest(
            answer["proof"].encode(), credentials.proof(credentials.token(), port, nonce).encode()
        ):
            return port
    return None


def call(port: int, method: str, path: str) -> bytes:
    return _request(port, method, path, {"Authorization": f"Bearer {credentials.token()}"})


def _request(port: int, method: str, path: str, headers: dict[str, str]) -> bytes:
    connection = HTTPConnection(HOST, port, timeout=10)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().read(1 << 16)
    finally:
        connection.close()
