"""cutline stop"""

from argparse import Namespace

from cutline.server import client


def run(options: Namespace) -> int:
    port = client.running_port()
    if port is not None:
        client.stop(port)
    print("The daemon is not running." if port is None else "The daemon has stopped.")
    return 0
