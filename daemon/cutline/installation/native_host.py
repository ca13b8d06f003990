"""The program that a browser starts: it sees to a daemon, and answers with its port and token."""

import json
import socket
import struct
import subprocess
import sys
import time

from filelock import FileLock

from cutline import __version__, folders
from cutline.errors import CutlineError
from cutline.installation import extension
from cutline.server import DEFAULT_PORT, HOST, client, credentials

_IDLE_SECONDS = 15 * 60
_STARTING_SECONDS = 60
# Comes before each message.
_LENGTH = struct.Struct("=I")


def _ensure_daemon() -> int:
    """The port of a daemon of this version. One that is started here exits when it is idle."""
    with FileLock(folders.home() / "starting.lock"):
        port = client.running_port()
        if port and client.version(port) != __version__:
            client.stop(port)
            port = None
        return port or _start_daemon()


def _start_daemon() -> int:
    command = [sys.executable, "-P", "-m", "cutline", "serve", "--port", str(_free_port())]
    log = folders.home() / "daemon.log"
    # The browser ends the host's process group or job, which the daemon must leave.
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_BREAKAWAY_FROM_JOB | subprocess.CREATE_NO_WINDOW
    with log.open("wb") as output:
        daemon = subprocess.Popen(
            [*command, "--idle-exit", str(_IDLE_SECONDS)],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            creationflags=flags,
        )
    deadline = time.monotonic() + _STARTING_SECONDS
    while (port := client.running_port()) is None:
        if daemon.poll() is not None or time.monotonic() > deadline:
            raise CutlineError(f"the daemon did not come up; {log} says why")
        time.sleep(0.03)
    return port


def _free_port() -> int:
    """The usual one if it can be had, since a browser that was paired by hand looks there."""
    try:
        socket.create_server((HOST, DEFAULT_PORT)).close()
    except OSError:
        return 0
    return DEFAULT_PORT


def main() -> None:
    if not (header := sys.stdin.buffer.read(_LENGTH.size)):
        return
    sys.stdin.buffer.read(*_LENGTH.unpack(header))
    reply: dict[str, object]
    try:
        extension.copy_into_place()
        reply = {"port": _ensure_daemon(), "token": credentials.token(), "version": __version__}
    except (CutlineError, OSError) as error:
        reply = {"error": str(error)}
    encoded = json.dumps(reply).encode()
    sys.stdout.buffer.write(_LENGTH.pack(len(encoded)) + encoded)


if __name__ == "__main__":
    main()
