"""Small and large inputs, made from the COCO photos and the news pages."""

import gzip
import io
import itertools
import os
import subprocess
from contextlib import contextmanager
from tempfile import TemporaryDirectory

from PIL import Image
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from cutline.server import client
from models import photos
from tests.support import CUTLINE, PROSE, wait_until


def figures(folder, data, count):
    """Copies so many photos into the folder, and gives a captioned figure for each."""
    for number, photo in enumerate(photos.coco(data)[:count]):
        (folder / f"{number}.jpg").write_bytes(photo.path.read_bytes())
        yield f"<figure><img src={number}.jpg width=300 height=200><figcaption>{photo.captions[0]}</figcaption></figure>"


def long_page(folder, data, elements):
    """With 20 photos."""
    row = "<div class=row><h3>Item</h3><p>Some <b>words</b> and <a href=#>a link</a>.</p></div>"
    rows = row * (elements // 100)
    return f"<!doctype html><html lang=en>{''.join(f + rows for f in figures(folder, data, 20))}"


def write_inputs(folder, data):
    photo = photos.coco(data)[0].image()
    photo.resize((32, 32)).save(folder / "icon.png")
    photo.save(folder / "photo.jpg")
    photo.resize((7744, 5184), Image.Resampling.BICUBIC).save(folder / "40-megapixels.jpg")
    gallery = f"<!doctype html><html lang=en>{PROSE}{''.join(figures(folder, data, 500))}"
    (folder / "500-images.html").write_text(gallery, "utf-8")
    (folder / "100000-elements.html").write_text(long_page(folder, data, 100_000), "utf-8")
    news = itertools.cycle(sorted((data / "pages" / "news").rglob("*.html.gz")))
    with (folder / "1000-pages.warc.gz").open("wb") as file:
        writer = WARCWriter(file)
        for number, path in zip(range(1000), news, strict=False):
            body = gzip.decompress(path.read_bytes())
            head = StatusAndHeaders("200 OK", [("Content-Type", "text/html")], "HTTP/1.1")
            url = f"https://example.org/{number}"
            writer.write_record(
                writer.create_warc_record(
                    url, "response", io.BytesIO(body), len(body), http_headers=head
                )
            )


@contextmanager
def own_daemon():
    """Gives its port and its process."""
    with TemporaryDirectory() as home:
        os.environ["CUTLINE_HOME"] = home
        with subprocess.Popen(
            [*CUTLINE, "serve", "--port", "0"], stderr=subprocess.DEVNULL
        ) as process:
            try:
                port = wait_until(client.running_port)
                wait_until(lambda: b'"ready"' in client.call(port, "GET", "/v1/status"))
                yield port, process
            finally:
                process.terminate()
