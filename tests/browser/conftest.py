import shutil
import socket
import subprocess
from contextlib import contextmanager

import pytest
from PIL import Image
from playwright.sync_api import expect

from cutline import folders
from cutline.api import describe_open_page
from cutline.demo.browser import extended_browser
from cutline.demo.site import served
from cutline.engine import Engine
from cutline.records import Request
from cutline.server import credentials
from cutline.sources.browsers import NO_CALLS_HOME, find_browser
from cutline.sources.opener import Opener
from tests.browser.desktop import running, xdotool
from tests.browser.firefox import extended_firefox
from tests.browser.reader import ChromiumReader, with_all_sites
from tests.support import PROSE, cutline, wait_until

expect.set_options(timeout=60_000)

STYLE = (
    "<!doctype html><html lang=en><style>body { width: 800px; margin: 120px auto; font: 18px/1.5 serif }"
    ".s { font-size: 14px; color: #555 } .row { display: flex; flex-wrap: wrap; gap: 10px }</style>"
)


@pytest.fixture(scope="session")
def executable():
    found = find_browser()
    assert found, "these tests need Chromium; `python3 run.py test` installs it"
    return found


@pytest.fixture(scope="module")
def opener(executable):
    with Opener(render=True) as shared:
        yield shared


@pytest.fixture
def render(opener, tmp_path):
    """Describes an article with this body, in which {a}, {b} and so on stand for images."""
    Image.new("RGB", (600, 400), "teal").save(tmp_path / "x.jpg")

    def describe(body, width=380, depth="captions", language="en"):
        images = {n: f'<img src="x.jpg?{n}" width={width} style="display:block">' for n in "abcdef"}
        page = tmp_path / "page.html"
        page.write_text(
            f"{STYLE.replace('=en', f'={language}')}{PROSE * 2}{body.format(prose=PROSE, **images)}{PROSE * 2}",
            "utf-8",
        )
        with opener.open(str(page)) as opened:
            return describe_open_page(Engine(), "page", opened, Request(depth)).images

    return describe


@pytest.fixture(scope="module")
def browser(executable, daemon, tmp_path_factory):
    extension = with_all_sites(tmp_path_factory.mktemp("copy") / "extension")
    options = {"extension": extension, "switches": NO_CALLS_HOME}
    with extended_browser(executable, headless=True, **options) as extended:
        extended.pair(credentials.pairing_code(daemon.port))
        yield extended


@pytest.fixture(scope="session")
def origins(site):
    """The pages' own, and one that the extension may always enter."""
    with served(site) as url:
        yield url.replace("127.0.0.1", "localhost"), url


@pytest.fixture
def page_url(site, origins):
    """Serves a page with this body, in which CDN/ stands for another origin, or takes a URL."""

    def publish(body):
        if body.startswith("http"):
            return body
        name = f"case{abs(hash(body))}.html"
        html = f"<!doctype html><html lang=en><meta charset=utf-8><body>{body}{PROSE}"
        (site / name).write_text(html.replace("CDN/", origins[0].replace("//", "//cdn.")), "utf-8")
        return origins[0] + name

    return publish


@pytest.fixture
def visit(browser, page_url):
    tab = browser.context.new_page()

    def open_page(body, sentences=False):
        """Sentences take a second a picture, so they come unasked only where a test wants that."""
        if not sentences:
            browser.options.evaluate("chrome.storage.local.set({ sentences: false })")
        tab.goto(page_url(body))
        return ChromiumReader(browser, tab)

    yield open_page
    tab.close()
    browser.options.evaluate("chrome.storage.local.clear()")


@pytest.fixture(scope="module")
def firefox(daemon):
    with extended_firefox(folders.shipped("extension")) as extended:
        extended.pair(credentials.pairing_code(daemon.port))
        yield extended


@pytest.fixture(params=["chromium", "firefox"])
def read(request, page_url):
    """Like `visit`, in each browser."""
    if request.param == "chromium":
        yield request.getfixturevalue("visit")
        return
    reader = request.getfixturevalue("firefox")
    yield lambda body: reader.visit(page_url(body))
    reader.visit("about:blank")


@pytest.fixture
def empty_library(daemon):
    """Tests share the daemon's library, and run in no fixed order."""
    cutline("forget", "--all")
    yield
    cutline("forget", "--all")


@pytest.fixture
def daemon_down(browser, daemon):
    """A context in which the extension is paired with a port that does not answer."""
    pair = "async (p) => (await import('/shared/pairing.js')).savePairing(p)"

    @contextmanager
    def down():
        with socket.socket() as unanswered:
            unanswered.bind(("127.0.0.1", 0))
            port = unanswered.getsockname()[1]
            browser.options.evaluate(pair, {"port": port, "token": daemon.token})
            try:
                yield
            finally:
                browser.options.evaluate(pair, {"port": daemon.port, "token": daemon.token})

    return down


@pytest.fixture
def screen(monkeypatch):
    """A virtual one, with a window manager, without which no window has the focus."""
    if not all(map(shutil.which, ("Xvfb", "xdotool", "openbox"))):
        pytest.skip("needs Xvfb, xdotool and openbox")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1400x1000x24", "-nolisten", "tcp"]
    with running(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
        with running(["openbox", "--sm-disable"]):
            wait_until(lambda: xdotool("get_num_desktops"))
            yield
