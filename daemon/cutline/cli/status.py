"""cutline status"""

from argparse import Namespace

from cutline import __version__
from cutline.server import HOST, client


def run(options: Namespace) -> int:
    port = client.running_port()
    if port is None:
        print("The daemon is not running. Start it with `cutline serve`.")
        return 1
    if (version := client.version(port)) != __version__:
        print(f"Cutline {version} is running, and this is {__version__}. `cutline stop` ends it.")
        return 0
    status = client.status(port)
    print(f"Cutline {status.version} is running on {HOST}:{port} (process {status.pid}).")
    print(f"Models: {status.models.detail or status.models.state}")
    if (full := status.full_models).state != "unused":
        print(f"Models of depth full: {full.detail or full.state}")
    if status.stale:
        print(f"Re-indexing the library: {status.stale:,} records are left.")
    return 0
