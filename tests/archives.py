"""WARC files, and the pages in them."""

import io

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support import PROSE, photo_bytes

CAT = photo_bytes("chelsea.png")


def article(caption, image="/cat.png"):
    return f'{PROSE}<figure><img src="{image}"><figcaption>{caption}</figcaption></figure>'.encode()


def record(
    url, body, media_type="text/html", status="200 OK", headers=(), packed=True, fields=None
):
    output = io.BytesIO()
    writer = WARCWriter(output, gzip=packed)
    head = StatusAndHeaders(status, [("Content-Type", media_type), *headers], "HTTP/1.1")
    writer.write_record(
        writer.create_warc_record(
            url,
            (fields or {}).get("WARC-Type", "response"),
            io.BytesIO(body),
            len(body),
            http_headers=head,
            warc_headers_dict=fields,
        )
    )
    return output.getvalue()


def records(count, packed=True):
    pages = [
        record(f"https://example.org/{n}", article(f"Owl number {n}"), packed=packed)
        for n in range(count)
    ]
    return [*pages, record("https://example.org/cat.png", CAT, "image/png", packed=packed)]
