"""What Orca speaks, in real windows and on real keys."""

import os
import re
import shutil
import subprocess

import pytest

from cutline import folders
from cutline.demo.browser import extended_browser
from cutline.server import credentials
from cutline.sources.browsers import NO_CALLS_HOME
from tests.browser.desktop import key, running
from tests.browser.firefox import extended_firefox
from tests.browser.reader import ChromiumReader
from tests.support import wait_until

pytestmark = pytest.mark.skipif(not shutil.which("orca"), reason="needs Orca")

# Orca runs this from its settings folder. Its own log file is written too late to wait on.
LOG_SPEECH = "import logging; logging.getLogger('speech').addHandler(logging.FileHandler({!r}))"
PAGE = (
    "<h1>Pictures</h1><p><img alt=Chelsea src=CDN/chelsea.png height=180></p><p>Between them.</p>"
    "<p><img id=second src=rocket.jpg height=180></p><p><a href=#>Onwards</a></p>"
)


class Speech:
    def __init__(self, log):
        self._log, self._start = log, 0

    def wait_for(self, pattern):
        """Later than what was last waited for."""

        def is_spoken():
            return re.compile(pattern).search(self._log.read_text("utf-8"), self._start)

        self._start = wait_until(is_spoken).end()


@pytest.fixture
def speech(screen, tmp_path, monkeypatch):
    (log := tmp_path / "speech.log").touch()
    (tmp_path / "orca-customizations.py").write_text(LOG_SPEECH.format(str(log)))
    for name in ("ACCESSIBILITY_ENABLED", "GNOME_ACCESSIBILITY"):
        monkeypatch.setenv(name, "1")
    monkeypatch.setenv("GSETTINGS_BACKEND", "memory")
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path))
    bus = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    with running(bus, stdout=subprocess.PIPE, text=True) as session:
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", session.stdout.readline().strip())
        # With no synthesiser to start, it only logs.
        silent = os.environ | {
            "SPEECHD_CMD": "/bin/false",
            "HOME": str(tmp_path),
            "LANG": "C.UTF-8",
        }
        with running(
            ["orca", "--user-prefs", tmp_path, "--disable", "braille"], env=silent
        ) as orca:
            (heard := Speech(log)).wait_for("Screen reader on")
            yield heard
            orca.kill()  # It acts on a gentler signal only at its next event.


@pytest.fixture(params=["chromium", "firefox"])
def opened(request, speech, executable, daemon, page_url):
    """The page's reader, and the key that turns Cutline on."""
    code = credentials.pairing_code(daemon.port)
    if request.param == "firefox":
        with extended_firefox(folders.shipped("extension"), headless=False) as reader:
            reader.pair(code)
            reader.visit(page_url(PAGE))
            yield reader, "alt+shift+n"
        return
    switches = [*NO_CALLS_HOME, "--force-renderer-accessibility"]
    with extended_browser(executable, headless=False, switches=switches) as browser:
        browser.pair(code)
        browser.options.evaluate("chrome.storage.local.set({ sentences: false })")
        browser.options.goto(page_url(PAGE))
        yield ChromiumReader(browser, browser.options), "alt+shift+y"


def test_orca_reads_the_descriptions_and_goes_on_from_a_card(speech, opened):
    reader, turn_on = opened
    speech.wait_for("Onwards")
    key(turn_on)
    speech.wait_for("Cutline is on: 2 pictures")
    reader.wait_to_hear(" cat", " rocket")
    key("ctrl+Home", "Down")
    speech.wait_for(r"Chelsea\. Appears to be a photo of a .*cat")
    key("KP_Add")  # Say All.
    speech.wait_for("Between them")
    speech.wait_for("Appears to be a photo of a rocket")
    key("alt+shift+j")
    speech.wait_for(r"Image 1 of 2\. Chelsea Appears to be a photo: .*cat")
    key("Escape")
    speech.wait_for("Chelsea")
    key("Down")
    speech.wait_for("Between them")
    key("Tab")
    speech.wait_for("Onwards")

    # Orca has this key for its list of lists, unless it is told to pass the next one on.
    key("KP_Insert+BackSpace")
    speech.wait_for("Bypass mode")
    key("alt+shift+l")
    # Whether Orca reads a page out as it opens depends on the order of the browser's events.
    reader.wait_until(reader.has_panel)
    reader.pause(2)
    key("Tab")
    speech.wait_for("Describe image 1")
    key("Tab", "Return")
    speech.wait_for("Chelsea Appears")
