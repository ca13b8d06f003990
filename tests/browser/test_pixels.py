"""A right-click finds the picture and its pixels, however the page shows it."""

import pytest
from playwright.sync_api import expect

from tests.browser.reader import figure
from tests.support import mock_server, photo_bytes

SIZE = "width=450 height=300"
PAINT = "const i = new Image(); i.src = '{}chelsea.png'; i.onload = () => {{ c.getContext('2d').drawImage(i, 0, 0); {} }}"
CATS = {
    "srcset": "<picture><source srcset='CDN/chelsea.png, CDN/chelsea.png 2x'><img id=it src=rocket.jpg></picture>",
    "decoy attribute": "<div><div><img id=it resource=rocket.jpg src=CDN/chelsea.png></div></div>",
    "background": "<div id=it style='width:450px;height:300px;background:url(CDN/chelsea.png)'></div>",
    "covered": "<div style='position:relative;width:450px'><img src=CDN/chelsea.png><a id=it href=# style='position:absolute;inset:0'></a></div>",
    "tainted canvas": f"<div id=it style='width:450px'><canvas id=c {SIZE}></canvas></div><script>{PAINT.format('CDN/', '')}</script>",
    "svg": f"<svg style='display:none'><image id=part href=CDN/chelsea.png /></svg><svg id=it {SIZE}><use href=#part /></svg>",
    "poster": f"<video id=it poster=CDN/chelsea.png {SIZE}></video>",
    "video": f"<video id=it muted autoplay {SIZE}></video><script>const c = Object.assign(document.createElement('canvas'), {{ width: 450, height: 300 }}); it.srcObject = c.captureStream(); {PAINT.format('', '')}</script>",
    "blob": "<img id=it><script>fetch('chelsea.png').then((r) => r.blob()).then((b) => { it.onload = () => URL.revokeObjectURL(it.src); it.src = URL.createObjectURL(b) })</script>",
}


@pytest.mark.parametrize("body", CATS.values(), ids=CATS)
def test_a_cat_is_a_cat(read, body):
    reader = read(body)
    reader.pause(0.2)
    reader.right_click("#it")
    reader.wait_to_read(" cat")


def test_a_webgl_canvas_that_reads_back_empty_is_photographed(visit):
    script = "const gl = it.getContext('webgl'); gl.enable(gl.SCISSOR_TEST); gl.scissor(50, 50, 300, 200); gl.clearColor(1, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT)"
    reader = visit(f"<canvas id=it {SIZE}></canvas><script>{script}</script>")
    expect(reader.right_click("#it").locator("dl")).to_contain_text("red")


def test_an_image_that_is_served_only_once_is_never_asked_for_by_the_background(visit):
    def once(request):
        is_first = len(seen) == 1
        return (
            (200, {"Cache-Control": "no-store"}, photo_bytes("chelsea.png"))
            if is_first
            else (403, {}, b"")
        )

    with mock_server(once) as (url, seen):
        reader = visit(figure(f"{url}/cat.png"))
        expect(reader.right_click("#cat").locator("#summary")).to_contain_text(" cat")
    assert all(request.headers["Referer"].startswith("http://localhost") for request in seen)


def test_an_image_in_a_frame_is_cut_from_the_right_place(visit, page_url):
    inner = page_url(figure("CDN/chelsea.png"))
    reader = visit(
        f"<img src=CDN/rocket.jpg width=500><iframe src={inner} width=600 height=450></iframe>"
    )
    reader.toggle()
    reader.wait_for_chips(2)
    box = reader.tab.frame_locator("iframe").locator("img").bounding_box()
    reader.tab.mouse.click(box["x"] + 22, box["y"] + 20)
    expect(reader.card().locator("#summary")).to_contain_text(" cat")


def test_a_blank_image_is_called_blank_and_a_missing_one_missing(visit):
    reader = visit(f"<div id=it style='width:300px;height:200px;background:#000 url(gone.png)'></div><img id=gone src=gone.png {SIZE}>")  # fmt: skip
    expect(reader.right_click("#it").locator("#summary")).to_contain_text("blank")
    reader.escape_card()
    expect(reader.right_click("#gone").locator("#status")).to_contain_text("image not loaded")
