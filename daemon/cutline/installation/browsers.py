"""Telling each browser where the native host is."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cutline import folders
from cutline.installation import extension

if sys.platform == "win32":
    import winreg

HOST_NAME = "org.cutline.host"


@dataclass(frozen=True)
class Browser:
    name: str
    commands: tuple[str, ...]
    linux: str
    mac: str
    windows: str
    """Where it keeps its settings on each system."""

    @property
    def is_firefox(self) -> bool:
        return self.name == "Firefox"

    @property
    def settings(self) -> Path:
        if sys.platform == "darwin":
            return Path.home() / "Library" / "Application Support" / self.mac
        if sys.platform == "win32":
            return Path(os.environ["APPDATA" if self.is_firefox else "LOCALAPPDATA"], self.windows)
        shared = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        return (Path.home() if self.is_firefox else shared) / self.linux

    @property
    def host_manifest(self) -> Path:
        if sys.platform == "win32":  # The registry may name any file.
            return folders.home() / "hosts" / f"{self.name}.json"
        is_lower_case = self.is_firefox and sys.platform != "darwin"
        folder = "native-messaging-hosts" if is_lower_case else "NativeMessagingHosts"
        return self.settings / folder / f"{HOST_NAME}.json"

    @property
    def registry_key(self) -> str:
        return "\\".join(["Software", *self.windows.split("/"), "NativeMessagingHosts", HOST_NAME])

    def is_present(self) -> bool:
        is_mac_firefox = self.is_firefox and self.settings.with_name("Firefox").is_dir()
        return self.settings.is_dir() or is_mac_firefox or any(map(shutil.which, self.commands))

    def register(self, store_ids: Sequence[str]) -> None:
        manifest: dict[str, object] = {
            "name": HOST_NAME,
            "description": "Starts Cutline's daemon",
            "path": str(launcher()),
            "type": "stdio",
        }
        # Firefox refuses a manifest that has both lists.
        if self.is_firefox:
            manifest["allowed_extensions"] = [extension.firefox_id()]
        else:
            origins = (f"chrome-extension://{x}/" for x in (extension.chromium_id(), *store_ids))
            earlier = self._registration().get("allowed_origins", [])
            manifest["allowed_origins"] = list(dict.fromkeys([*origins, *earlier]))
        self.host_manifest.parent.mkdir(parents=True, exist_ok=True)
        self.host_manifest.write_text(json.dumps(manifest, indent=2), "utf-8")
        if sys.platform == "win32":
            value = str(self.host_manifest)
            winreg.SetValue(winreg.HKEY_CURRENT_USER, self.registry_key, winreg.REG_SZ, value)

    def is_registered(self) -> bool:
        return self._registration().get("path") == str(launcher())

    def _registration(self) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self.host_manifest.read_bytes()))
        return {}

    def unregister(self) -> None:
        self.host_manifest.unlink()
        if sys.platform == "win32":
            with suppress(FileNotFoundError):
                winreg.DeleteKey(winreg.HKEY_CURRENT_USER, self.registry_key)


BROWSERS = (
    Browser("Chromium", ("chromium", "chromium-browser"), "chromium", "Chromium", "Chromium"),
    Browser("Chrome", ("google-chrome",), "google-chrome", "Google/Chrome", "Google/Chrome"),
    Browser("Edge", ("microsoft-edge",), "microsoft-edge", "Microsoft Edge", "Microsoft/Edge"),
    Browser("Firefox", ("firefox", "firefox-esr"), ".mozilla", "Mozilla", "Mozilla"),
)


def confined_browsers() -> list[str]:
    """Snaps and Flatpaks, which cannot start a native host."""
    flatpaks = "org.mozilla.firefox", "org.chromium.Chromium", "com.google.Chrome"
    names = "snap/firefox", "snap/chromium", *(f".var/app/{name}" for name in flatpaks)
    return [name.rpartition("/")[2] for name in names if (Path.home() / name).is_dir()]


def launcher() -> Path:
    return folders.home() / ("native-host.bat" if sys.platform == "win32" else "native-host")


def write_launcher() -> None:
    """A browser starts it without the shell's environment, so today's settings are written in."""
    values = {"CUTLINE_HOME": str(folders.home()), "CUTLINE_MODELS": str(folders.models())}
    if "HF_ENDPOINT" in os.environ:
        values["HF_ENDPOINT"] = os.environ["HF_ENDPOINT"]
    command = "-P -m cutline.installation.native_host"
    if sys.platform == "win32":
        lines = ["@echo off", "chcp 65001 >nul", *(f'set "{n}={v}"' for n, v in values.items())]
        script = "\n".join([*lines, f'"{sys.executable}" {command}']).replace("%", "%%")
    else:
        lines = ["#!/bin/sh", *(f"export {n}={shlex.quote(v)}" for n, v in values.items())]
        script = "\n".join([*lines, f"exec {shlex.quote(sys.executable)} {command}"])
    launcher().write_text(f"{script}\n", "utf-8", "surrogateescape")
    launcher().chmod(0o700)
