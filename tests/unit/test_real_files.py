"""Folders, archives, image files and servers as they really are."""

import hashlib
import io
import json
import ssl
import zipfile
from compression import zstd
from email.message import EmailMessage

import pillow_heif
import pytest
import trustme
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

import cutline as package
from cutline.cli.work import _read_labels
from cutline.errors import UnreadableImageError
from cutline.page.credits import split_credit
from cutline.page.referring import references_in
from cutline.sources.warc import open_archive
from cutline.sources.web import Fetcher
from cutline.vision.decoding import decode
from tests.archives import CAT, article, record, records
from tests.support import cutline, encoded, json_lines, mock_server, photo, photo_bytes

DIGEST = hashlib.sha256(CAT).hexdigest()
QUICK = ("--json", "--depth", "captions", "--no-render")


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def first_image(*arguments):
    pages = json_lines(cutline("describe", *arguments, *QUICK).stdout)
    return next(page for page in pages if page["source"].endswith(".html"))["images"][0]


@pytest.mark.parametrize("address", ["../img/cat.png", "/img/cat.png?v=2", "https://cdn.example/cat.png?w=9"])  # fmt: skip
def test_the_named_folder_is_the_root(tmp_path, address):
    page = write(tmp_path / "site.example/posts/one.html", article("At home", address))
    files = [write(tmp_path / name, CAT) for name in ("site.example/img/cat.png", "cdn.example/cat.png?w=9")]  # fmt: skip
    for arguments in ([tmp_path], [page, "--root", tmp_path]):
        image = first_image(*arguments)
        assert (image["sha256"], image["url"]) == (DIGEST, files["cdn" in address].as_uri())
    assert package.describe(page, "captions", render=False).images[0].sha256 is None


def test_no_page_reaches_beyond_the_root(tmp_path):
    secret = write(tmp_path / "site-private/cat.png", CAT)
    addresses = "../site-private/cat.png", "/../site-private/cat.png", secret.as_uri(), "out/cat.png", "https://site/%2e%2e/site-private/cat.png"  # fmt: skip
    page = write(tmp_path / "site/one.html", b"".join(article("At home", x) for x in addresses))
    (tmp_path / "site/out").symlink_to(secret.parent)
    images = package.describe(page, "captions", render=False, root=page.parent).images
    assert {image.sha256 for image in images} == {None}
    with pytest.raises(package.SourceError, match="not lie in the root"):
        package.describe(page, "captions", render=False, root=secret.parent)
    assert cutline("describe", page, "--root", tmp_path / "none").returncode == 2


@pytest.mark.parametrize(("count", "is_archive"), [(4, False), (40, False), (4, True)])
def test_an_image_on_all_of_a_sites_pages_is_decoration(tmp_path, count, is_archive):
    """With forty, the pages are shared among processes."""
    host = b"<p><img src=/host.jpg width=400 height=400></p>"
    pages = {
        f"{n}.html": b"<title>%d</title>" % n + article(f"Owl {n}") + host for n in range(count)
    }
    if is_archive:
        copies = [record("https://other.example/", pages["0.html"])] * 3
        captures = [record(f"https://example.org/{name}", page) for name, page in pages.items()]
        pages = {"sites.warc.gz": b"".join(copies + captures)}
    for name, content in pages.items():
        write(tmp_path / name, content)
    found = json_lines(cutline("describe", tmp_path, *QUICK).stdout)
    roles = [[image["role"] for image in page["images"]] for page in found]
    assert roles == [["content"] * 2] * 3 * is_archive + [["content", "decorative"]] * count


def test_a_file_servers_thumbnails_are_left_out(tmp_path):
    for name in ("cat.png", "@eaDir/cat.png/SYNOPHOTO_THUMB_M.png", "__MACOSX/cat.png", "#recycle/old.png"):  # fmt: skip
        write(tmp_path / name, CAT)
    assert len(json_lines(cutline("describe", tmp_path, *QUICK).stdout)) == 1


@pytest.mark.parametrize(
    ("page", "written", "header", "value"),
    [
        ("https://example.org/a/", "cid:one@x", "Content-ID", "<one@x>"),
        ("https://example.org/a/", "my cat.png", "Content-Location", "my%20cat.png"),
        ("file:///C:/8A2/a.htm", "a_files/c.png", "Content-Location", "file:///C:/8A2/a_files/c.png"),
    ],
)  # fmt: skip
def test_an_mhtml_part_is_found_and_its_text_left_alone(tmp_path, page, written, header, value):
    archive = EmailMessage()
    html = article("Citric acid:5 g, or cid:none", written).decode()
    archive.add_related(html, subtype="html", headers=[f"Content-Location: {page}"])
    archive.add_related(CAT, "image", "png", headers=[f"{header}: {value}"])
    path = write(tmp_path / "page.mhtml", archive.as_bytes())
    (image,) = package.describe(path, "captions", render=False).images
    assert (image.sha256, image.caption.text) == (DIGEST, "Citric acid:5 g, or cid:none")


def images_in(path):
    archive = open_archive(path)
    return [archive.page(listed.offset).content(0) for listed in archive.pages]


def test_a_page_gets_the_capture_nearest_its_own_time(tmp_path):
    def on(day, name, body, kind="response"):
        fields = {"WARC-Date": f"2026-05-{day:02}T10:00:00Z", "WARC-Type": kind}
        fields["WARC-Payload-Digest"] = f"sha256:{hashlib.sha256(body).hexdigest()}"
        media_type = "image/png" if name else "text/html"
        return record(f"https://example.org/{name}", body * (kind == "response"), media_type, fields=fields)  # fmt: skip

    captures = [on(1, "cat.png", b"old"), on(10, "cat.png", b"new"), on(20, "cat.png", b"old", "revisit")]  # fmt: skip
    pages = [on(day, "", article("At home")) for day in (9, 2, 21)]
    assert images_in(write(tmp_path / "a.warc.gz", b"".join(captures + pages))) == [b"new", b"old", b"old"]  # fmt: skip


def test_zstd_bodies_and_wacz_files_are_read(tmp_path):
    packed = [("Content-Encoding", "zstd")]
    page = record("https://example.org/", zstd.compress(article("At home")), headers=packed)
    with zipfile.ZipFile(path := tmp_path / "site.wacz", "w") as wacz:
        wacz.writestr("datapackage.json", "{}")
        wacz.writestr("archive/1.warc.gz", page)
        wacz.writestr("archive/2.warc", b"".join(records(1, packed=False)))
    assert images_in(path) == [CAT, CAT]
    assert len(json_lines(cutline("describe", tmp_path, *QUICK).stdout)) == 2


def test_a_jpeg_that_is_a_little_short_is_read_but_not_half_of_one():
    whole = encoded(photo("chelsea.png"), "JPEG")
    heights = [decode(whole[:end]).image.height for end in (None, -2, len(whole) * 9 // 10)]
    assert heights[0] == heights[1] > heights[2] > 0.8 * heights[0]
    with pytest.raises(UnreadableImageError, match="damaged"):
        decode(whole[: len(whole) // 2])


def test_a_heic_photo_is_read(tmp_path, models):
    pillow_heif.from_pillow(photo("chelsea.png")).save(content := io.BytesIO())
    path = write(tmp_path / "IMG_7.HEIC", content.getvalue())
    assert " cat" in json.loads(cutline("describe", tmp_path, "--json").stdout)["images"][0]["summary"]  # fmt: skip
    assert decode(path.read_bytes()).image.size == decode(CAT).image.size


def with_exif(text):
    exif = Image.Exif()
    exif[ExifTags.Base.ImageDescription] = text.encode()
    return encoded(photo("chelsea.png"), "JPEG", exif=exif)


def test_a_description_in_the_file_is_evidence_unless_the_camera_wrote_it(tmp_path, models):
    text = "Zoë, our kitten, in the hall"
    xmp = f"<x xmlns:dc='http://purl.org/dc/elements/1.1/'><dc:description><Alt><li>{text}</li></Alt></dc:description></x>"  # fmt: skip
    assert decode(encoded(photo("chelsea.png"), "JPEG", xmp=xmp.encode())).embedded == text
    for junk in (
        "OLYMPUS DIGITAL CAMERA     ",
        "SONY DSC",
        "default",
        "Created with GIMP",
        " " * 31,
    ):
        assert decode(with_exif(junk)).embedded is None
    (image,) = package.describe(write(tmp_path / "1.jpg", with_exif(text))).images
    assert image.summary.startswith(f"Its file says “{text}”. Appears")
    assert any("embedded" in term.evidence for term in image.facets.object)


def test_a_diagrams_html_labels_are_drawn(engine, models):
    labels = "".join(
        f"<g transform='translate(40,{y})'><foreignObject width='320' height='60'><div xmlns='http://www.w3.org/1999/xhtml'><span>{text}</span></div></foreignObject></g>"
        for y, text in ((20, "Sign the form"), (140, "Post the<br/>letter"))
    )
    drawing = f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 400 240'>{labels}</svg>"
    lines = engine.analyse(drawing.encode()).lines
    assert " ".join(line.text for line in lines) == "Sign the form Post the letter"


def test_labels_from_a_spreadsheet_are_as_in_its_cells(tmp_path):
    rows = '\ufeffcat,,\r\n"hot dog, grilled",,\r\n"12"" record"\r\nthe "big" one\r\n'
    labels = _read_labels(str(write(tmp_path / "labels.csv", rows.encode())))
    assert labels == ("cat", "hot dog, grilled", '12" record', 'the "big" one')


def test_a_signed_address_is_sent_as_written_and_a_long_header_is_borne():
    signed = "/a%2Cb/%7e c.jpg?sig=x%2Fy%3D%3d&k=a:b,[c]"
    long = {"Content-Security-Policy": "x" * 60_000}
    with mock_server(lambda _: (200, long, photo_bytes("rocket.jpg"))) as (url, seen), Fetcher(url) as web:  # fmt: skip
        web.get(f"{url}/up/..{signed}#part")
    assert seen[0].path == signed.replace(" ", "%20")


def test_the_systems_certificates_are_trusted_and_no_others(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with mock_server(lambda _: (200, {}, CAT), tls=context) as (url, _):
        with Fetcher(url) as web, pytest.raises(package.SourceError, match="certificate"):
            web.get(url)
        monkeypatch.setenv(
            "SSL_CERT_FILE", str(write(tmp_path / "ca.pem", authority.cert_pem.bytes()))
        )
        with Fetcher(url) as web:
            assert web.get(url).body == CAT


PARTS = [
    "Ana",
    "AP",
    "Photo:",
    "(",
    ")",
    "/",
    ".",
    " ",
    "|",
    "©",
    "by",
    "摄",
    "links",
    "Foto",
    "left",
]


@given(st.lists(st.sampled_from(PARTS)).map("".join), st.sampled_from(["", "de", "nl"]))
def test_any_text_splits_into_its_own_parts(text, language):
    caption, credit = split_credit(text)
    assert text.strip(" |/").startswith(caption) and credit in text
    assert all(0 <= found.start < found.end <= len(text) for found in references_in(text, language))
