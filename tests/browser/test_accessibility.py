"""Without sight or mouse: the accessibility tree, the panel, and axe-core on our own pages."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.reader import figure
from tests.support import cutline

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


def violations(frame):
    frame.evaluate(f"() => {{ {AXE.read_text('utf-8')} }}")
    found = frame.evaluate("axe.run().then((result) => result.violations)")
    return [(fault["id"], node["html"]) for fault in found for node in fault["nodes"]]


def test_a_description_follows_the_authors_words_and_logos_stay_quiet(browser, visit):
    reader = visit(
        "<header><a href=/><img alt=BMW src=rocket.jpg width=30></a></header>"
        "<img alt=Chelsea aria-describedby=note src=CDN/chelsea.png><p id=note hidden>Our own.</p>"
    )
    reader.toggle()
    reader.wait_to_hear(" cat")
    assert sorted(reader.heard()) == [
        ("BMW", ""),
        ("Chelsea", "Our own. Appears to be a photo of a cat."),
    ]
    assert [div["text"] for div in reader.overlay("div")] == [""]
    browser.options.get_by_label("Detailed").check()
    reader.wait_to_hear("Objects: cat")
    reader.toggle()
    reader.wait_until(lambda: ("Chelsea", "Our own.") in reader.heard())


def test_the_panel_describes_an_image_off_screen_and_scrolls_back(visit):
    gap = "<div style='height:3000px'></div>"
    reader = visit(figure("CDN/chelsea.png") + gap + figure("CDN/rocket.jpg", "Lift-off"))
    with reader.open_panel() as panel:
        panel.get_by_role("button", name="List its images").dispatch_event("click")
        expect(panel.locator("li")).to_contain_text([" cat", "Lift-off"])
        expect(panel.locator("#announcement")).to_be_empty()
        panel.get_by_role("button", name="Describe image 2").dispatch_event("click")
        expect(panel.locator("#announcement")).to_contain_text("rocket")
        assert reader.tab.evaluate("scrollY") == 0
        assert violations(panel) == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_in_the_card_the_settings_or_the_library(browser, visit, scheme):
    reader = visit(figure("CDN/coffee.png", "An espresso. Photo: A. Lee"))
    reader.tab.emulate_media(color_scheme=scheme)
    card = reader.right_click("#cat")
    expect(card.locator("#announcement")).to_contain_text("Appears to be a photo: ")
    card.get_by_role("button", name="Keep").click()
    expect(card.locator("#announcement")).to_have_text("Kept in the library.")
    assert violations(card) == []
    for name, ready in (("options", "text=Connected"), ("library", "li img")):
        reader.tab.goto(browser.options.url.replace("options/options", f"{name}/{name}"))
        reader.tab.locator(ready).wait_for()
        assert violations(reader.tab) == []
    cutline("forget", "--all")
