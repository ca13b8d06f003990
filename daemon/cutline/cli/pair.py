"""cutline pair"""

from argparse import Namespace

from cutline import folders
from cutline.cli.main import DEFAULT_PORT
from cutline.server import client, credentials


def run(options: Namespace) -> int:
    port = client.running_port()
    print(f"""\
1. Open chrome://extensions, turn on Developer mode, press "Load unpacked" and choose:

   {folders.shipped("extension")}

2. Paste this code into the page that opens. Keep it to yourself, like a password.

   {credentials.pairing_code(port or DEFAULT_PORT)}
""")
    if port is None:
        print("3. Start the daemon with `cutline serve`.")
    return 0
