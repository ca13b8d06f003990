"""cutline install"""

from argparse import Namespace
from pathlib import Path

from cutline.cli.progress import fetch_missing_models
from cutline.engine import Engine
from cutline.installation import browsers, extension

_FOR_CHROMIUM = """
Open chrome://extensions, turn on Developer mode, press "Load unpacked" and choose:\n\n    {}"""
_FOR_FIREFOX = """
In Firefox, open about:debugging, "This Firefox", "Load Temporary Add-on":\n\n    {}\n
Firefox keeps an add-on past a restart only if it is signed; see docs/extension.md."""


def run(options: Namespace) -> int:
    if options.zip:
        Path(options.zip).mkdir(parents=True, exist_ok=True)
        for family in ("chromium", "firefox"):
            extension.write_zip(target := Path(options.zip, f"cutline-{family}.zip"), family)
            print(target)
        return 0

    extension.copy_into_place()
    browsers.write_launcher()
    found = [browser for browser in browsers.BROWSERS if browser.is_present()]
    for browser in found:
        browser.register(options.extension_id)
    fetch_missing_models(Engine(), "full" if options.full else "facets")

    if not found:
        print("No browser was found. Install Chromium, Chrome, Edge or Firefox, and try again.")
        return 1
    folder, names = extension.installed_folder(), ", ".join(browser.name for browser in found)
    print(f"Cutline is set up for {names}. One step is left.")
    if not all(browser.is_firefox for browser in found):
        print(_FOR_CHROMIUM.format(folder))
    if any(browser.is_firefox for browser in found):
        print(_FOR_FIREFOX.format(folder / "manifest.json"))
    print(f"\n{extension.how_to_choose_it()}")
    if confined := ", ".join(browsers.confined_browsers()):
        print(f"\nA Snap or Flatpak ({confined}) must be paired by hand: `cutline pair`.")
    return 0
