"""cutline uninstall"""

from argparse import Namespace

from cutline import folders
from cutline.engine import Engine
from cutline.installation import browsers, extension
from cutline.server import client


def run(options: Namespace) -> int:
    for browser in browsers.BROWSERS:
        if browser.is_registered():
            browser.unregister()
    browsers.launcher().unlink(missing_ok=True)
    if port := client.running_port():
        client.stop(port)
    for name in ("token", "daemon.log"):
        (folders.home() / name).unlink(missing_ok=True)
    print("Cutline is uninstalled. Remove the extension in your browser too.")
    # The browser reads the extension's files as it goes, and without them shows only errors.
    if (folder := extension.installed_folder()).exists():
        print(f"After that you can delete {folder}.")
    if options.models:
        Engine().store.remove_all()
    else:
        print(f"The models stay in {folders.models()}; `cutline uninstall --models` deletes them.")
    if folders.library().exists():
        print("Your library stays; `cutline forget --all` erases it.")
    return 0
