"""cutline doctor"""

import os
import stat
import subprocess
from argparse import Namespace
from collections.abc import Iterator

from cutline import __version__, folders
from cutline.cli.console import printable
from cutline.engine import Engine
from cutline.errors import CutlineError
from cutline.installation import browsers, extension
from cutline.library.store import Library
from cutline.runtime.catalog import MODELS
from cutline.runtime.checksums import verify
from cutline.server import client
from cutline.sources.browsers import find_browser

_INSTALL = "Run `cutline install`."

Finding = tuple[str, str | None]
"""What was found, and the fix if it is a fault."""


def run(options: Namespace) -> int:
    faults = 0
    for check in (_models, _extension, _browsers, _daemon, _library):
        try:
            findings = list(check())
        except (CutlineError, OSError) as error:
            findings = [(str(error), "")]
        for finding, fix in findings:
            print(printable(f"ok     {finding}" if fix is None else f"FAULT  {finding} {fix}"))
            faults += fix is not None
    return int(faults > 0)


def _models() -> Iterator[Finding]:
    store = Engine().store
    for model in MODELS:
        verify(store.location(model), thoroughly=True)
        model(store.location(model)).load()
    if missing := [model.NAME for model in store.missing("facets")]:
        yield f"Models are missing from {folders.models()}: {', '.join(missing)}.", _INSTALL
    else:
        later = " Those of depth full are fetched on first use." if store.missing("full") else ""
        yield f"The models in {folders.models()} load.{later}", None


def _is_paired_by_hand() -> bool:
    """`cutline pair` leaves the extension and a token, but no native host."""
    left = extension.installed_folder(), folders.home() / "token"
    return all(path.exists() for path in left) and not browsers.launcher().exists()


def _extension() -> Iterator[Finding]:
    if extension.is_current():
        yield f"The extension is in {extension.installed_folder()}.", None
    else:
        fix = "Run `cutline pair`." if _is_paired_by_hand() else _INSTALL
        yield "The extension's folder is missing or out of date.", f"{fix} Then reload it."
    if _is_paired_by_hand():
        yield (
            "It is paired by hand. After `cutline install` it would start the daemon itself.",
            None,
        )
    elif not os.access(browsers.launcher(), os.X_OK):
        yield "The native host is missing.", _INSTALL
    elif subprocess.run([browsers.launcher()], input=b"", capture_output=True).returncode:
        yield "The native host does not start; Python may have moved.", _INSTALL


def _browsers() -> Iterator[Finding]:
    is_by_hand = _is_paired_by_hand()
    present = [browser for browser in browsers.BROWSERS if browser.is_present() and not is_by_hand]
    if not (present or is_by_hand):
        yield "No browser was found.", "Install Chromium, Chrome, Edge or Firefox."
    for browser in present:
        if browser.is_registered():
            yield f"{browser.name} can start the daemon.", None
        else:
            yield f"{browser.name} does not know the native host.", _INSTALL
    for name in browsers.confined_browsers():
        yield f"{name} is a Snap or Flatpak, and needs `cutline serve` and `cutline pair`.", None
    if find_browser() is None:
        yield "Without Chromium, Chrome or Edge, `describe` reads pages without layout.", None


def _daemon() -> Iterator[Finding]:
    token = folders.home() / "token"
    if os.name != "nt" and token.exists() and stat.S_IMODE(token.stat().st_mode) != 0o600:
        yield f"Others may be able to read {token}.", "Run `cutline stop`, and delete the file."
    port = client.running_port()
    if port is None and _is_paired_by_hand():
        yield "No daemon is running.", "Run `cutline serve`."
    elif port is None:
        yield "No daemon is running; the extension starts one when it needs it.", None
    elif (version := client.version(port)) != __version__:
        yield f"The daemon is version {version}, not {__version__}.", "Run `cutline stop`."
    elif (models := client.status(port).models).state == "failed":
        yield "The daemon has no models:", models.detail
    else:
        yield f"The daemon is running on port {port}.", None


def _library() -> Iterator[Finding]:
    if folders.library().exists():
        with Library() as library:
            yield f"The library holds {library.count():,} images.", None
