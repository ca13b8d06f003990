"""cutline stop"""

from argparse import Namespace

from filelock import FileLock, Timeout

from cutline.errors import CutlineError
from cutline.server import client


def run(options: Namespace) -> int:
    port = client.running_port()
    if port is None:
        print("The daemon is not running.")
        return 0
    client.call(port, "POST", "/v1/stop")
    try:
        with FileLock(client.lock_file(), timeout=15):
            print("The daemon has stopped.")
    except Timeout as error:
        raise CutlineError("the daemon was asked to stop, but is still running") from error
    return 0
