"""What tests of several kinds share."""

import io
import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path

import requests
from PIL import Image, ImageDraw, ImageFont

from cutline.api import with_shared_engine
from cutline.page.figures import Figures
from cutline.page.markup import read_html
from cutline.records import Description
from models import samples

# Files as each released version wrote them.
STORED = Path(__file__).parent / "stored"
CUTLINE = [sys.executable, "-m", "cutline"]
PROSE = (
    "<p>The council met on Tuesday evening to settle the budget for the coming year, and after "
    "three hours of talk it agreed to repair the old bridge before the winter floods return.</p>"
)


def cutline(*arguments, **environment):
    return subprocess.run(
        [*CUTLINE, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        env={**os.environ, **environment},
        timeout=120,
    )


def call(daemon, method, path, headers=None, **options):
    headers = {"Authorization": f"Bearer {daemon.token}", **(headers or {})}
    return requests.request(
        method, f"http://127.0.0.1:{daemon.port}{path}", headers=headers, timeout=60, **options
    )


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def holds(new, old):
    """Whether JSON has all that older JSON had. Its objects may have gained fields."""
    if isinstance(old, dict):
        return isinstance(new, dict) and all(holds(new.get(key, ...), old[key]) for key in old)
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old, strict=True))
    return new == old


def exported():
    return json_lines(cutline("export").stdout)


def kept_pages():
    return sorted(seen["source"] for entry in exported() for seen in entry["sightings"])


def wait_until(condition, seconds=60, pause=time.sleep):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        pause(0.05)
    return result


def photo_bytes(name):
    return (files("skimage") / "data" / name).read_bytes()


def photo(name):
    return Image.open(io.BytesIO(photo_bytes(name)))


def encoded(image, format="PNG", **options):
    content = io.BytesIO()
    image.save(content, format, **options)
    return content.getvalue()


def lettered(texts, size=(800, 500)):
    image = Image.new("RGB", size, "white")
    for text, x, y, height in texts:
        ImageDraw.Draw(image).text((x, y), text, "black", ImageFont.load_default(height))
    return image


def bar_chart():
    years = [(str(2020 + n), 130 + 150 * n, 450, 20) for n in range(4)]
    chart = lettered([("Rents in Leeds", 250, 15, 36), *years])
    for n, height in enumerate((120, 200, 260, 340)):
        ImageDraw.Draw(chart).rectangle((110 + 150 * n, 440 - height, 200 + 150 * n, 440), "teal")
    return chart


def statement(account, balance):
    """Two of these look the same to the models."""
    lines = ["Statement", account, *(f"Payment {n}: 120.00" for n in range(7)), f"Balance: {balance}"]  # fmt: skip
    return encoded(
        lettered([(line, 40, 30 + 55 * n, 24) for n, line in enumerate(lines)], (800, 600))
    )


def captioned(caption, content, source=""):
    """A captioned image that is ready for the library."""
    return with_shared_engine(lambda engine: samples.captioned(engine, caption, content, source))


def bare_description(**fields):
    place = {"index": 0, "url": "x.jpg", "kind": "img", "box": None, "role": "content"}
    return Description(**place | {"alt": None, "caption": None, "mentions": []} | fields)


def figures_without_layout(html):
    return Figures(read_html(html, "https://example.org/news/story"))


@contextmanager
def mock_server(answer, host="127.0.0.1", tls=None):
    """`answer(request)` gives a status, headers and a body. Yields the URL and the requests."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self)
            status, headers, body = answer(self)
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

        do_POST = do_GET  # noqa: N815

        def do_CONNECT(self):
            """As a proxy would, but it answers what comes through the tunnel itself."""
            seen.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.close_connection = False

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://{host}:{server.server_port}", seen
        finally:
            server.shutdown()
