"""`install`, `doctor`, `uninstall` and the native host, in a home folder of their own."""

import json
import os
import struct
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from cutline import folders
from cutline.installation import browsers
from cutline.server import client, credentials
from tests.support import cutline

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's folders")


def ask_host():
    reply = subprocess.check_output(
        [browsers.launcher()], input=struct.pack("=I", 2) + b"{}", env={}
    )
    assert struct.unpack("=I", reply[:4]) == (len(reply) - 4,)
    return json.loads(reply[4:])


def test_install_doctor_and_uninstall(user_home):
    for folder in (".config/microsoft-edge", ".mozilla"):
        (user_home / folder).mkdir(parents=True)
    before = cutline("doctor")
    assert (before.returncode, "Run `cutline install`" in before.stdout) == (1, True)

    assert "One step is left" in cutline("install").stdout
    edge = user_home / ".config/microsoft-edge/NativeMessagingHosts/org.cutline.host.json"
    firefox = user_home / ".mozilla/native-messaging-hosts/org.cutline.host.json"
    assert json.loads(edge.read_text())["allowed_origins"][0].startswith("chrome-extension://")
    assert "allowed_origins" not in json.loads(firefox.read_text())
    assert cutline("doctor").returncode == 0

    with ThreadPoolExecutor() as threads:
        first, second = threads.map(lambda _: ask_host(), range(2))
    assert first == second
    assert (first["port"], first["token"]) == (client.running_port(), credentials.token())

    assert cutline("uninstall").returncode == 0
    assert not any(p.exists() for p in (edge, firefox, browsers.launcher()))
    assert client.running_port() is None
    assert "native host is missing" in cutline("doctor").stdout


def test_a_stores_id_is_remembered_by_the_next_install(user_home):
    (user_home / ".config/chromium").mkdir(parents=True)
    cutline("install", "--extension-id", "a" * 32)
    assert "Ctrl+L" in cutline("install").stdout
    origins = json.loads(browsers.BROWSERS[0].host_manifest.read_text())["allowed_origins"]
    assert origins[1:] == [f"chrome-extension://{'a' * 32}/"]


def test_the_doctor_finds_no_fault_with_pairing_by_hand(daemon):
    cutline("pair")
    checked = cutline("doctor")
    assert (checked.returncode, "paired by hand" in checked.stdout) == (0, True)


def test_the_zips_are_fit_for_the_stores(tmp_path):
    cutline("install", "--zip", tmp_path)
    manifest = json.loads(zipfile.ZipFile(tmp_path / "cutline-chromium.zip").read("manifest.json"))
    assert not {"key", "browser_specific_settings"} & manifest.keys()
    assert "<all_urls>" not in manifest["host_permissions"]
    linter = Path(__file__).parents[2] / "node_modules/.bin/web-ext"
    for source in (tmp_path / "cutline-firefox.zip", folders.shipped("extension")):
        command = [linter, "lint", "--no-config-discovery", "--output=json", "--source-dir", source]
        printed = subprocess.run(
            command, capture_output=True, env={**os.environ, "NO_UPDATE_NOTIFIER": "1"}
        ).stdout
        assert json.loads(printed)["errors"] == []
