"""cutline pair"""

from argparse import Namespace

from cutline.installation import extension
from cutline.server import DEFAULT_PORT, client, credentials


def run(options: Namespace) -> int:
    port = client.running_port()
    extension.copy_into_place()
    print(f"""\
1. Load this folder into your browser as an extension. A Snap or Flatpak may need a copy of it
   in a place that it can read.

   {extension.installed_folder()}

   {extension.how_to_choose_it()}

2. Paste this code under "Pair by hand" in its settings. Keep it to yourself, like a password.

   {credentials.pairing_code(port or DEFAULT_PORT)}
""")
    if port is None:
        print("3. Start the daemon with `cutline serve`.")
    return 0
