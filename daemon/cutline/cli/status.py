"""cutline status"""

from argparse import Namespace

from cutline.server import HOST, client


def run(options: Namespace) -> int:
    port = client.running_port()
    if port is None:
        print("The daemon is not running. Start it with `cutline serve`.")
        return 1
    status = client.status(port)
    print(f"Cutline {status.version} is running on {HOST}:{port} (process {status.pid}).")
    print(f"Models: {status.models.detail or status.models.state}")
    if (full := status.full_models) and full.state != "unused":
        print(f"Models of depth full: {full.detail or full.state}")
    return 0
