"""Finding an installed Chromium, Chrome or Edge, and starting it so that it leaves no trace."""

import os
import shutil
from pathlib import Path

# Chromium comes first, since it also loads an extension from the command line.
_COMMANDS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
_COMMANDS += ["microsoft-edge", "microsoft-edge-stable"]
_MAC_APPLICATIONS = ("Chromium", "Google Chrome", "Microsoft Edge")
_WINDOWS_PROGRAMS = (
    "Chromium/Application/chrome.exe",
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_WINDOWS_FOLDERS = ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)")

# A browser asks its maker for updates, accounts and the meaning of a page's forms. With these it
# reaches only this machine, where a tab may be given a proxy.
NO_CALLS_HOME = (
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE *localhost",
    "--autofill-server-url=data:,",
)


def find_browser() -> str | None:
    """The browser named by CUTLINE_BROWSER, or else the first one installed."""
    if chosen := os.environ.get("CUTLINE_BROWSER"):
        return shutil.which(chosen)
    mac = [f"/Applications/{name}.app/Contents/MacOS/{name}" for name in _MAC_APPLICATIONS]
    roots = list(filter(None, map(os.environ.get, _WINDOWS_FOLDERS)))
    windows = [str(Path(root, program)) for program in _WINDOWS_PROGRAMS for root in roots]
    return next(filter(None, map(shutil.which, [*_COMMANDS, *mac, *windows])), None)


def environment_with(scratch: str) -> dict[str, str | float | bool]:
    """Whatever its profile, a browser would put crash dumps and caches into the home folder."""
    names = ("CHROME_CONFIG_HOME", "BREAKPAD_DUMP_LOCATION", "XDG_CACHE_HOME")
    return {**os.environ, **dict.fromkeys(names, scratch)}


def can_sandbox() -> bool:
    """Chromium refuses to start its sandbox as root."""
    return not (hasattr(os, "geteuid") and os.geteuid() == 0)
