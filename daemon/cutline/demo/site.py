"""The sample page with its photos, as a folder and on a local address."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.resources import files
from pathlib import Path

_PHOTOS = ("chelsea.png", "coffee.png", "rocket.jpg", "astronaut.png", "camera.png")


def write_site(folder: Path) -> Path:
    """Returns the page's path."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in _PHOTOS:
        (folder / name).write_bytes((files("skimage") / "data" / name).read_bytes())
    return Path(shutil.copy(Path(__file__).with_name("page.html"), folder / "index.html"))


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    """Serves a folder on the loopback address, and gives its URL."""
    handler = partial(_QuietHandler, directory=str(folder))
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()
