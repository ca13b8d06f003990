"""Annotations follow a page as it changes."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.reader import ChromiumReader, figure, gap

CAT = figure("CDN/chelsea.png")


def test_images_come_change_and_go(read):
    reader = read(CAT)
    reader.toggle()
    reader.wait_to_hear(" cat")
    reader.evaluate(
        "cat.src = 'rocket.jpg'; document.body.insertAdjacentHTML('afterbegin', '<img id=added src=coffee.png width=300>')"
    )
    reader.wait_to_hear("coffee", " rocket")
    reader.evaluate("added.remove()")
    reader.wait_for_chips(1)


def test_lazy_images_behind_one_placeholder_are_told_apart_once_they_load(read):
    blank = "data:image/svg+xml,<svg xmlns=%22http://www.w3.org/2000/svg%22/>"
    images = "".join(
        f"<p><img alt=image width=300 height=200 src='{blank}' data-src=CDN/{name}></p>"
        for name in ("chelsea.png", "rocket.jpg")
    )
    loader = "<script>onscroll = () => [...document.images].forEach((i) => (i.src = i.dataset.src))</script>"
    reader = read(gap() + images + loader)
    reader.toggle()
    reader.pause(0.5)
    assert reader.heard() == ["image"] * 2
    reader.evaluate("scrollTo(0, 9000)")
    reader.wait_to_hear(" cat", " rocket")


def test_a_recycled_element_never_keeps_its_former_description(read):
    reader = read(CAT)
    reader.toggle()
    reader.wait_to_hear(" cat")
    swap = "cat.src = cat.src.replace('chelsea.png', 'rocket.jpg'); Promise.resolve().then(() => cat.hasAttribute('aria-labelledby'))"
    assert not reader.evaluate(swap)
    reader.wait_to_hear(" rocket")


def test_a_caption_that_arrives_after_its_photo_replaces_the_old_one_in_the_card(read):
    reader = read(figure("CDN/chelsea.png", "Our cat at home"))
    reader.toggle()
    reader.wait_for_chips(1)
    reader.press_chip("#cat")
    reader.evaluate("history.pushState(0, '', '?next'); cat.src = 'rocket.jpg'")
    reader.wait_to_read(" rocket")
    reader.evaluate("document.querySelector('figcaption').textContent = 'A rocket on the pad'")
    reader.wait_to_read("on the pad", "dl")
    reader.wait_to_read("rocket(?!.*unlike)")


def test_a_change_of_words_alone_is_noticed(read):
    reader = read(
        figure("chelsea.png", "<span id=old>At home</span><span id=later hidden>Abroad</span>")
    )
    reader.toggle()
    reader.wait_to_hear("At home")
    for change, heard in (
        ("old.firstChild.data = 'In the garden'", "In the garden"),
        ("old.hidden = true; later.hidden = false", "Abroad"),
        ("cat.alt = 'Chelsea'", "Chelsea. "),
    ):
        reader.evaluate(change)
        reader.wait_to_hear(heard)


@pytest.mark.parametrize("origin", ["", "CDN/"], ids=["readable", "tainted"])
def test_a_redrawn_canvas_is_described_again(read, origin):
    paint = f"const paint = (name) => {{ const i = new Image(); i.src = '{origin}' + name; i.onload = () => c.getContext('2d').drawImage(i, 0, 0, 450, 300) }}"
    reader = read(f"<canvas id=c width=450 height=300></canvas><script>{paint}; paint('chelsea.png'); c.onclick = () => paint('rocket.jpg')</script>")  # fmt: skip
    reader.toggle()
    reader.wait_to_hear(" cat")
    reader.click(200, 200)
    reader.wait_to_hear(" rocket")


def test_a_lightbox_in_a_modal_dialog(read):
    reader = read(f"{figure('CDN/coffee.png', name='cup')}<dialog id=box>{CAT}</dialog>")
    reader.toggle()
    reader.wait_for_chips(1)
    reader.evaluate("box.showModal()")
    reader.wait_to_hear(" cat")
    reader.press_chip("#cat")
    reader.wait_to_read(" cat")


def test_chips_follow_a_resize(visit):
    reader = visit(f"<body style='width:500px;margin:auto'>{CAT}")
    reader.toggle()
    reader.wait_for_chips(1)
    reader.tab.set_viewport_size({"width": 700, "height": 600})
    reader.tab.wait_for_timeout(300)
    expect(reader.press_chip("#cat").locator("#summary")).to_contain_text(" cat")


def test_closed_shadow_roots_and_frames_of_any_origin_are_annotated(visit, page_url):
    inner = page_url(figure("CDN/rocket.jpg")).replace("localhost", "127.0.0.1")
    reader = visit(
        f"<body style='display:flex'><div><template shadowrootmode=closed>{CAT}</template></div>"
        f"<iframe sandbox=allow-scripts src={inner} width=600 height=500></iframe>"
    )
    reader.toggle()
    reader.wait_to_hear(" cat")
    image = reader.tab.frame_locator("iframe").locator("img")
    expect(image).to_have_attribute("aria-labelledby", re.compile("^cutline-"))
    reader.wait_for_chips(1)
    reader.pause(0.5)
    box = image.bounding_box()
    reader.tab.mouse.click(box["x"] + 22, box["y"] + 20)
    expect(reader.card().locator("#summary")).to_contain_text(" rocket")
    reader.escape_card()


def test_a_chosen_site_is_annotated_unasked_and_others_are_not(browser, visit, page_url):
    browser.options.evaluate("chrome.storage.local.set({ sites: ['localhost'] })")
    reader = visit("")
    reader.wait_until(
        lambda: browser.options.evaluate("chrome.scripting.getRegisteredContentScripts()")
    )
    visit(CAT).wait_to_hear(" cat")
    assert [div["text"] for div in reader.overlay("div")] == [""]
    reader.tab.goto(page_url(CAT).replace("localhost", "127.0.0.1"))
    reader.tab.wait_for_timeout(500)
    assert reader.tab.locator("[popover]").count() == 0


def test_off_means_no_work(visit):
    reader = visit(CAT)
    reader.toggle()
    reader.wait_for_chips(1)
    reader.toggle()
    expect(reader.tab.locator("[popover]")).to_have_count(0)
    reader.devtools.send("Profiler.enable")
    reader.devtools.send("Profiler.startPreciseCoverage", {"callCount": True})
    reader.tab.evaluate(
        "for (let n = 0; n < 300; n++) document.body.append(document.images[0].cloneNode()); scrollTo(0, 500)"
    )
    reader.pause(1.3)
    ran = reader.devtools.send("Profiler.takePreciseCoverage")["result"]
    assert [script["url"] for script in ran if "extension" in script["url"]] == []


def test_many_tabs_at_once_all_finish(browser, page_url):
    readers = [ChromiumReader(browser, browser.context.new_page()) for _ in range(8)]
    for number, reader in enumerate(readers):
        reader.tab.goto(page_url(figure("chelsea.png", f"Day {number}")))
        reader.toggle()
    for number, reader in enumerate(readers):
        reader.wait_to_hear(f"Day {number}")
        reader.tab.close()
