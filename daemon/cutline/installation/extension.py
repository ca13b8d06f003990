"""The extension's files: a copy that outlives upgrades of the package, and zips for the stores."""

import base64
import hashlib
import json
import shutil
import sys
import zipfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from cutline import folders
from cutline.errors import UsageError

_ONLY_FOR = {
    "chromium": (
        "key",
        "minimum_chrome_version",
        "side_panel",
        "service_worker",
        "sidePanel",
        "cross_origin_embedder_policy",
    ),
    "firefox": ("browser_specific_settings", "sidebar_action", "scripts", "menus"),
}


def installed_folder() -> Path:
    return folders.home() / "extension"


def how_to_choose_it() -> str:
    """The installed folder lies in one that file choosers hide."""
    ways = {"darwin": "press Cmd+Shift+G, paste the path", "win32": "paste the path into its box"}
    way = ways.get(sys.platform, "press Ctrl+L, paste the path")
    return f"The file chooser hides that folder. In the chooser, {way} and press Enter."


def chromium_id() -> str:
    """It follows from the manifest's key, wherever the extension is loaded from."""
    digest = hashlib.sha256(base64.b64decode(_manifest()["key"])).hexdigest()
    return "".join(chr(ord("a") + int(digit, 16)) for digit in digest[:32])


def firefox_id() -> str:
    return str(_manifest()["browser_specific_settings"]["gecko"]["id"])


def is_current() -> bool:
    return _files(installed_folder()) == _files(folders.shipped("extension"))


def copy_into_place() -> None:
    if not is_current():
        shutil.rmtree(installed_folder(), ignore_errors=True)
        for name, content in _files(folders.shipped("extension")).items():
            (installed_folder() / name).parent.mkdir(parents=True, exist_ok=True)
            (installed_folder() / name).write_bytes(content)


def write_zip(target: Path, family: str) -> None:
    """A store takes no key, and warns of what is meant for the other family of browsers."""
    foreign = {"key", *(n for other, names in _ONLY_FOR.items() if other != family for n in names)}
    manifest = {name: value for name, value in _manifest().items() if name not in foreign}
    manifest["permissions"] = [name for name in manifest["permissions"] if name not in foreign]
    manifest["background"] = {k: v for k, v in manifest["background"].items() if k not in foreign}
    files = _files(folders.shipped("extension"))
    files["manifest.json"] = json.dumps(manifest, indent=2).encode()
    if target.exists() and not _is_our_zip(target):
        raise UsageError(f"{target}: this file exists, and is no package of Cutline's")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def _is_our_zip(path: Path) -> bool:
    """A store's signature, which would be lost, makes it the user's."""
    with suppress(zipfile.BadZipFile, KeyError, ValueError), zipfile.ZipFile(path) as archive:
        is_signed = any(name.startswith("META-INF/") for name in archive.namelist())
        return json.loads(archive.read("manifest.json"))["name"] == "Cutline" and not is_signed
    return False


def _manifest() -> dict[str, Any]:
    return dict(json.loads((folders.shipped("extension") / "manifest.json").read_bytes()))


def _files(folder: Path) -> dict[str, bytes]:
    paths = (p for p in sorted(folder.rglob("*")) if p.is_file() and p.suffix != ".ts")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
