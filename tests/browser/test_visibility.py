"""Chips, screenshots, the keys and the panel go by what can be seen, however a page hides the rest."""

import pytest
from playwright.sync_api import expect

from tests.browser.reader import figure, gap
from tests.support import PROSE, mock_server, photo_bytes

CAT = figure("CDN/chelsea.png")
FILLING = "position:fixed;inset:0;width:100%;height:100%"
COVERS = {
    "black": f"<div id=cover style='{FILLING};background:rgb(0,0,0)'></div>",
    "lightbox": f"<div id=cover style='{FILLING};background:#000e'><img src=CDN/rocket.jpg></div>",
    "component": f"<x-box id=cover><template shadowrootmode=closed><div style='{FILLING};background:#000'></div></template></x-box>",
    "backdrop": "<style>#cover::backdrop { background: #000 }</style><div id=cover popover>Hello</div><script>cover.showPopover()</script>",
}


def slides(origin):
    images = "".join(
        f"<img id={name[:3]} src={origin}{name} style='position:absolute;width:450px;height:300px;opacity:{opacity}'>"
        for name, opacity in (("chelsea.png", 1), ("coffee.png", 0), ("rocket.jpg", 0))
    )
    return f"<div style='position:relative;height:300px'>{images}</div>"


def test_a_hidden_slide_is_not_taken_for_the_one_that_shows(read):
    reader = read(slides("CDN/"))
    reader.toggle()
    reader.wait_for_chips(1)
    reader.wait_to_hear(" cat")
    reader.evaluate("che.style.opacity = 0; roc.style.opacity = 1")
    reader.wait_to_hear(" cat", " rocket")


def test_the_slide_that_shows_gets_the_chip_and_the_right_click(read):
    reader = read(slides(""))
    reader.right_click("#roc")
    reader.wait_to_read(" cat")
    reader.escape_card()
    reader.toggle()
    reader.wait_for_chips(1)
    reader.press_chip("#che")
    reader.wait_to_read(" cat")


def test_the_keys_count_the_same_pictures_wherever_they_are(read):
    carousel = "<div style='width:420px;overflow:hidden;display:flex'><img src=coffee.png width=400><img src=rocket.jpg width=400></div>"
    shut = f"<div style='{FILLING};opacity:0;pointer-events:none'><img src=astronaut.png></div>"
    reader = read(carousel + shut + gap(2000) + slides(""))
    for heard in ("(?i)coffee|espresso|saucer", " cat"):
        reader.step()
        reader.wait_to_read(heard)
    assert "2 of 2" in reader.in_card("document.body.innerHTML")


def test_the_panel_lists_no_hidden_slide(visit):
    reader = visit(slides(""))
    with reader.open_panel() as panel:
        reader.toggle()
        expect(panel.locator("li")).to_contain_text([" cat"])
        assert panel.locator("li").count() == 1


def test_a_photo_that_fades_in_is_described_once_it_has(read):
    fading = "<style>#cat { opacity: 0; transition: opacity 0.6s 0.4s }</style><script>onscroll = () => (cat.style.opacity = 1)</script>"
    reader = read(gap(2000) + CAT + fading)
    reader.toggle()
    assert reader.notice() == "Cutline is on: 1 picture."
    reader.evaluate("cat.scrollIntoView()")
    assert " cat" in reader.wait_until(reader.described)[0]


@pytest.mark.parametrize("cover", COVERS.values(), ids=COVERS)
def test_a_covered_photo_gets_neither_a_chip_nor_the_covers_picture(read, cover):
    reader = read(CAT + cover)
    reader.toggle()
    reader.notice()
    reader.wait_for_chips(cover.count("<img"))
    reader.pause(0.7)
    assert len(reader.described()) == len(reader.overlay("button")) == cover.count("<img")
    reader.evaluate("cover.remove()")
    reader.wait_to_hear(" cat")


def test_a_blank_screenshot_is_taken_again(read):
    reader = read(CAT + COVERS["black"].replace("background", "pointer-events:none;background"))
    reader.toggle()
    reader.wait_to_hear("blank")
    reader.evaluate("cover.remove()")
    reader.wait_to_hear(" cat")


@pytest.mark.parametrize("background", ["#fff", "none"])
def test_a_tall_photo_keeps_its_chip_below_a_header_and_gets_none_of_its_words(read, background):
    header = f"<div style='position:sticky;top:0;height:90px;font:bold 70px/90px sans-serif;background:{background}'>DAILY NEWS</div>"
    reader = read(f"{header}<img id=cat src=CDN/chelsea.png style='width:1100px;height:1600px;object-fit:cover'>")  # fmt: skip
    reader.evaluate("scrollTo(0, 500)")
    reader.toggle()
    reader.wait_for_chips(1)
    reader.click(30, 110)
    reader.wait_to_read(" cat")
    assert "DAILY" not in reader.in_card("document.body.textContent")


def test_a_play_button_hides_no_picture(read):
    button = "<div style='position:absolute;left:220px;top:120px;width:60px;height:60px;background:#000'></div>"
    reader = read(CAT + button)
    reader.toggle()
    reader.wait_to_hear(" cat")


@pytest.mark.parametrize("zoom", [1.5, 0.6])
def test_the_chip_is_on_its_picture_in_a_zoomed_page(read, zoom):
    reader = read(f"<style>html {{ zoom: {zoom} }} figure {{ margin: 700px 200px }}</style>{CAT}")
    reader.evaluate("cat.scrollIntoView({ block: 'center' })")
    reader.toggle()
    reader.wait_for_chips(1)
    reader.press_chip("#cat")
    reader.wait_to_read(" cat")


@pytest.mark.parametrize("kind", ["auto", "manual"])
def test_a_lightbox_in_a_popover_stays_open_under_the_chip_and_the_card(read, kind):
    reader = read(f"{figure('coffee.png', name='cup')}<div id=box popover={kind} style='width:90%;height:90%'>{CAT}</div>")  # fmt: skip
    reader.toggle()
    reader.wait_for_chips(1)
    reader.evaluate("box.showPopover()")
    reader.wait_until(lambda: any(" cat" in said for said in reader.described()))
    reader.press_chip("#cat")
    reader.wait_to_read(" cat")
    assert reader.evaluate("box.matches(':popover-open')")


def test_a_pages_backdrop_rule_dims_nothing(read):
    reader = read(f"<style>::backdrop {{ background: #000 !important }}</style>{CAT}")
    reader.toggle()
    reader.wait_to_hear(" cat")
    style = "getComputedStyle(document.querySelector('[popover]'), '::backdrop').display"
    assert reader.evaluate(style) == "none"


def test_the_card_opens_in_a_page_that_admits_no_foreign_frame(read):
    headers = {"Cross-Origin-Embedder-Policy": "require-corp", "Cross-Origin-Opener-Policy": "same-origin", "Content-Type": "text/html"}  # fmt: skip
    files = {"/": (200, headers, (figure("cat.png") + PROSE).encode())}
    with mock_server(lambda r: files.get(r.path, (200, {}, photo_bytes("chelsea.png")))) as (
        url,
        _,
    ):
        reader = read(url)
        reader.toggle()
        reader.wait_for_chips(1)
        reader.press_chip("#cat")
        reader.wait_to_read(" cat")
