"""The real extension in real Chromium, against the real daemon and models."""

import pytest
from playwright.sync_api import expect

from cutline.demo.browser import extended_browser
from cutline.demo.site import served
from cutline.server import credentials
from tests.browser.reader import Reader
from tests.support import PROSE, mock_server

FIGURE = "<figure><img id=cat src=chelsea.png><figcaption>At home &lt;b&gt;alone&lt;/b&gt;</figcaption></figure>"
STRICT = "default-src 'none'; img-src 'self'; require-trusted-types-for 'script'"

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser(executable, daemon):
    with extended_browser(executable, headless=True) as extended:
        extended.pair(credentials.pairing_code(daemon.port))
        yield extended


@pytest.fixture
def visit(browser, site):
    tab = browser.context.new_page()
    with served(site) as url:

        def open_page(body):
            (site / "case.html").write_text(f"<!doctype html><html lang=en>{body}{PROSE}", "utf-8")
            tab.goto(f"{url}case.html?{hash(body)}")
            return Reader(tab)

        yield open_page
        tab.close()


def right_click(browser, reader, selector):
    """Gives the menu item's command. `test_desktop.py` goes through the menu itself."""
    image = reader.tab.locator(selector)
    image.hover()
    browser.command(reader.tab, {"describe": image.evaluate("(image) => image.src")}, frame=0)
    return reader.card()


def test_the_toolbar_button_annotates_and_a_chip_opens_the_card(browser, visit):
    reader = visit(f"<img src=rocket.jpg width=16 height=16>{FIGURE}")
    before = reader.tab.locator("#cat").bounding_box()
    browser.press_toolbar_button(reader.tab)
    reader.wait_for_chips(1)
    card = reader.press_chip("#cat")

    expect(card.locator("#summary")).to_have_text("Appears to be a photo of a cat.")
    expect(card.locator(".quote")).to_have_text("At home <b>alone</b>")
    assert reader.wait_until(lambda: reader.overlay("path"))[0]["d"].startswith("M")
    card.get_by_text("cat seen").hover()
    reader.wait_until(lambda: [path.get("class") for path in reader.overlay("path")] == ["lit"])
    assert reader.tab.locator("#cat").bounding_box() == before
    assert not reader.tab.evaluate("window.find('Appears to be')")

    reader.escape_card()
    reader.wait_until(lambda: not reader.overlay("iframe") and not reader.overlay("path"))
    browser.press_toolbar_button(reader.tab)
    expect(reader.tab.locator("[popover]")).to_have_count(0)


def test_a_right_click_describes_that_image_alone_however_small(browser, visit):
    reader = visit(f"<header><a href=/><img id=logo src=rocket.jpg width=30></a></header>{FIGURE}")
    expect(right_click(browser, reader, "#logo").locator("#summary")).to_contain_text("photo")
    expect(reader.card().locator("dl")).to_contain_text("rocket")
    assert reader.overlay("button") == []


def test_of_two_copies_the_clicked_one_is_described(browser, visit):
    second = (
        "<figure><img id=other src=chelsea.png><figcaption>The second copy</figcaption></figure>"
    )
    reader = visit(FIGURE + second)
    expect(right_click(browser, reader, "#other").locator(".quote")).to_have_text("The second copy")


def test_it_works_under_a_strict_policy(browser, visit):
    reader = visit(f'<meta http-equiv=Content-Security-Policy content="{STRICT}">{FIGURE}')
    expect(right_click(browser, reader, "#cat").locator("#summary")).to_contain_text("a cat")


def test_it_works_over_a_modal_dialog(browser, visit):
    reader = visit(f"<dialog id=box>{FIGURE}</dialog><script>box.showModal()</script>")
    browser.press_toolbar_button(reader.tab)
    reader.wait_for_chips(1)
    expect(reader.press_chip("#cat").locator("#summary")).to_contain_text("a cat")


def test_it_follows_the_page_as_images_come_change_and_go(browser, visit):
    reader = visit(FIGURE)
    browser.press_toolbar_button(reader.tab)
    reader.wait_for_chips(1)
    reader.tab.evaluate(
        "cat.src = 'rocket.jpg'; document.body.insertAdjacentHTML('afterbegin', '<img id=added src=coffee.png width=300>')"
    )
    reader.wait_for_chips(2)
    expect(reader.press_chip("#cat").locator("#summary")).to_contain_text("a rocket")
    reader.tab.evaluate("added.remove()")
    reader.wait_for_chips(1)


def test_an_image_in_a_closed_shadow_root_is_found(browser, visit):
    reader = visit(f"<div><template shadowrootmode=closed>{FIGURE}</template></div>")
    browser.press_toolbar_button(reader.tab)
    reader.wait_for_chips(1)
    assert len(reader.overlay("button")) == 1


def test_the_pages_own_frames_are_annotated_and_foreign_ones_counted(browser, visit, site):
    (site / "inner.html").write_text(f"<!doctype html>{FIGURE}", "utf-8")
    foreign = "<iframe sandbox srcdoc='<p>Elsewhere'></iframe>"
    reader = visit(f"<iframe src=inner.html width=900 height=450></iframe>{foreign}")
    browser.press_toolbar_button(reader.tab)
    assert reader.notice() == "Frames from other sites are not annotated (1 here)."
    reader.wait_for_chips(1)
    box = reader.tab.frame_locator("[src]").locator("#cat").bounding_box()
    reader.tab.mouse.click(box["x"] + 22, box["y"] + 20)
    expect(reader.card().locator("#summary")).to_contain_text("a cat")


def test_nothing_is_sent_to_another_program_on_the_port(browser, visit, daemon):
    reader = visit(FIGURE)
    with mock_server(lambda _: (200, {}, b'{"proof": "guess"}')) as (url, seen):
        options = browser.options
        repair = "async (p) => (await import('/shared/pairing.js')).savePairing(p)"
        options.evaluate(repair, {"port": int(url.rpartition(":")[2]), "token": daemon.token})
        browser.press_toolbar_button(reader.tab)
        assert "is not your Cutline" in reader.notice()
    assert [(request.command, request.headers["Authorization"]) for request in seen] == [
        ("GET", None)
    ]

    browser.press_toolbar_button(reader.tab)
    reader.wait_until(lambda: "cutline serve" in reader.notice())
    options.evaluate(repair, {"port": daemon.port, "token": daemon.token})
    browser.press_toolbar_button(reader.tab)
    reader.wait_for_chips(1)
