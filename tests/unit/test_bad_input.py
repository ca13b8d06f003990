"""One bad input fails alone, and what was not read is named."""

import asyncio
import gzip
import re
import subprocess
import sys

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import cutline as package
from cutline.errors import UnreadableImageError
from cutline.fusion.collect import Collector
from cutline.page.addresses import by_size
from cutline.page.markup import read_html
from cutline.server.worker import Priority, Worker
from cutline.sources.page import inline_image
from cutline.sources.saved import read_file
from cutline.vision.decoding import decode
from cutline.vision.formats import is_image
from tests.archives import CAT, article
from tests.support import call, cutline, encoded, json_lines, photo

QUICK = ["--depth", "captions", "--no-render", "--json"]
SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="300" height="200">{}<circle r="150" {}/></svg>'
)
RING = "".join(
    f'<pattern id="p{n}" width="1" height="1"><circle r="5" fill="url(#p{(n + 1) % 4})"/></pattern>'
    for n in range(4)
)
HOSTILE = {
    "crash": (SVG.format(RING, 'fill="url(#p0)"'), "damaged"),
    "panic": (SVG.format('<filter id="f"><feFlood y="-2e9" height="4e9" width="3"/><feTile/></filter>', 'filter="url(#f)"'), "damaged"),
    "hang": (SVG.format('<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="99999999"/></filter>', 'filter="url(#f)"'), "too long"),
}  # fmt: skip


@pytest.mark.parametrize("kind", HOSTILE)
def test_a_hostile_drawing_costs_that_image_alone_in_the_daemon(daemon, tmp_path, kind):
    drawing, problem = HOSTILE[kind]
    (tmp_path / "bad.svg").write_text(drawing)
    (tmp_path / "cat.png").write_bytes(CAT)
    figures = [article(f"Plan {n}", "bad.svg") for n in range(20)]
    (tmp_path / "p.html").write_bytes(b"".join([*figures, article("At home", "cat.png")]))
    (page,) = json_lines(cutline("describe", tmp_path / "p.html", "--no-render", "--json").stdout)
    *bad, cat = page["images"]
    assert (cat["type"], cutline("status").returncode) == ("photo", 0)
    assert all(problem in image["problem"] for image in bad if image["role"] == "content")
    assert bad[0]["role"] == "content"


def test_a_drawing_may_open_with_entities_and_comments():
    entities = "".join(f'<!ENTITY e{n} "blue">' for n in range(60))
    prologue = f"<?xml version='1.0'?><!-- <old> --><!DOCTYPE svg [{entities}]>"
    assert decode((prologue + SVG.format("", 'fill="&e7;"')).encode()).image.getpixel((5, 5)) == (0, 0, 255)  # fmt: skip
    assert not is_image(f"{prologue}<note/>".encode())


@pytest.mark.parametrize("header", ["image/svg+xml;utf8", "image/svg+xml;charset=utf-8", "image/svg+xml"])  # fmt: skip
def test_a_drawing_in_an_address_is_read_whatever_its_parameters(header):
    drawing = SVG.format("<text>Tromsø</text>", 'fill="#00f"')
    assert inline_image(f"data:{header},{drawing.replace('#', '%23')}") == drawing.encode()


class Panic(BaseException):
    """As a Rust library raises."""


@pytest.mark.parametrize("error", [Panic, SystemExit, StopIteration, KeyboardInterrupt])
def test_no_error_ends_the_worker(error):
    def fail():
        raise error

    async def use(worker):
        with pytest.raises(RuntimeError, match=error.__name__):
            await worker.run(fail, Priority.USUAL)
        return await worker.run(lambda: "alive", Priority.USUAL)

    assert asyncio.run(asyncio.wait_for(use(Worker()), 10)) == "alive"


@pytest.mark.parametrize("error", [TypeError, Panic])
def test_a_fault_of_our_own_costs_one_image(tmp_path, models, monkeypatch, error):
    def failing(self, image):
        if (evidence := collect(self, image)).caption.text == "The first":
            raise error("unforeseen")
        return evidence

    collect = Collector.collect
    monkeypatch.setattr(Collector, "collect", failing)
    (tmp_path / "cat.png").write_bytes(CAT)
    (tmp_path / "p.html").write_bytes(article("The first", "cat.png") + article("The second", "cat.png"))  # fmt: skip
    first, second = package.describe(tmp_path / "p.html", render=False).images
    assert ("unforeseen" in first.problem, first.caption.text, second.type) == (True, "The first", "photo")  # fmt: skip


def turned_jpeg():
    exif = Image.Exif()
    exif[0x0112], exif[0x011A], exif[0x010F] = 6, 72.0, "A maker"
    return encoded(photo("chelsea.png").convert("RGB").resize((40, 60)), "JPEG", exif=exif)


@pytest.mark.parametrize("kind", range(1, 14))
def test_a_tag_of_the_wrong_type_does_not_keep_a_photo_from_being_turned(kind):
    content = turned_jpeg()
    assert content.count(b"\x01\x1a\x00\x05") == 1
    mistyped = content.replace(b"\x01\x1a\x00\x05", b"\x01\x1a\x00" + bytes([kind]))
    assert decode(mistyped).image.size == (60, 40)


SAMPLES = [turned_jpeg()] + [encoded(photo("chelsea.png").resize((30, 20)), f) for f in ("PNG", "GIF", "TIFF", "WEBP", "BMP", "ICO")]  # fmt: skip


@settings(max_examples=300)
@given(st.sampled_from(SAMPLES), st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_any_damage_to_a_header_gives_a_picture_or_a_reason(sample, start, junk):
    try:
        assert decode(sample[:start] + junk + sample[start + len(junk) :]).image.mode == "RGB"
    except UnreadableImageError as error:
        assert "image" in str(error)


# Each would take minutes, were the time quadratic.
@pytest.mark.timeout(20)
def test_long_attributes_and_many_gzip_members_are_read_in_one_pass(tmp_path):
    for style in ("background:" * 200_000, "background:url(" + " " * 1_000_000 + ")"):
        snapshot = read_html(f'<div style="{style};background:url(a.png)">', "")
        assert [picture.url for picture in snapshot.pictures] == ["a.png"]
    assert by_size(f"a.png {'1' * 500_000}, b.png 2x")[0] == "b.png"
    (tmp_path / "p.html.gz").write_bytes(gzip.compress(b"x") * 600_000 + bytes(9))
    assert read_file(tmp_path / "p.html.gz") == b"x" * 600_000


PEAK = """
import sys
from cutline.vision.decoding import decode
decode(sys.stdin.buffer.read())
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's figures")
@pytest.mark.parametrize(("mode", "size"), [("RGBA", 4), ("I;16", 2), ("P", 1)])
def test_a_huge_image_is_in_memory_once(mode, size):
    content = encoded(Image.new(mode, (8000, 8000)), compress_level=1)
    kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK], input=content))
    assert kilobytes / 1000 < 64 * size + 100


def test_a_folder_names_what_it_could_not_read(tmp_path):
    for name in ("IMG_1.CR3", "paper.pdf", "site.wacz", "notes.txt", "look.css"):
        (tmp_path / name).write_bytes(b"%PDF-1.7" if name == "paper.pdf" else b"\0\1\2")
    (tmp_path / "cat.png").write_bytes(CAT)
    (tmp_path / "download.html").write_bytes(b"%PDF-1.7")
    (tmp_path / "shell.html").write_text("<div id=app></div><script src=app.js></script>")
    (tmp_path / "stub.html").write_text("<meta http-equiv=refresh content='0; url=new.html'>")
    result = cutline("describe", tmp_path, *QUICK)
    causes = ["CR3", "", "PDF", "PDF", "scripts", "WACZ", "new.html"]
    errors = [page["error"] or "" for page in json_lines(result.stdout)]
    assert [cause in error and bool(cause) == bool(error) for cause, error in zip(causes, errors, strict=True)] == [True] * 7  # fmt: skip
    assert (result.returncode, "1 .css, 1 .txt" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    "wrong",
    [
        {"labels": "cat"},
        {"labels": ["cat", " "]},
        {"labels": [1]},
        {"labels": list(map(str, range(5001)))},
        {"ask": " "},
        {"ask": "?" * 501},
        {"ask": "Who?" + " " * 500},
        {"depth": "deep"},
    ],
    ids=lambda wrong: str(wrong)[:24],
)
def test_python_and_http_refuse_the_same_requests(daemon, site, wrong):
    with pytest.raises(ValueError, match=r"labels|question|depth"):
        package.describe(site / "chelsea.png", **wrong)
    body = msgspec.json.encode({"snapshot": read_html("<img>", ""), **wrong})
    refusal = call(daemon, "POST", "/v1/describe", data=body)
    assert refusal.status_code == 400
    assert re.search("labels|question|depth", refusal.json()["error"])
