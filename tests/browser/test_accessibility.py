"""Without sight or mouse: the accessibility tree, the panel, and axe-core on our own pages."""

from pathlib import Path

from playwright.sync_api import expect

from tests.browser.reader import figure, gap

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


def violations(frame):
    frame.evaluate(f"() => {{ {AXE.read_text('utf-8')} }}")
    found = frame.evaluate("axe.run().then((result) => result.violations)")
    return [(fault["id"], node["html"]) for fault in found for node in fault["nodes"]]


def test_a_description_follows_the_alt_and_logos_stay_quiet(browser, visit):
    reader = visit(
        "<header><a href=/><img alt=BMW src=rocket.jpg width=30></a></header>"
        "<img alt=Chelsea aria-describedby=note src=CDN/chelsea.png><p id=note hidden>Our own.</p>"
    )
    reader.toggle()
    reader.wait_to_hear(" cat")
    assert sorted(reader.heard()) == ["BMW", "Chelsea. Appears to be a photo of a cat. Our own."]
    browser.options.get_by_label("Detailed").check()
    reader.wait_to_hear("Objects: cat")
    reader.toggle()
    reader.wait_until(lambda: "Chelsea Our own." in reader.heard())


def test_the_panel_describes_an_image_off_screen_and_scrolls_back(visit):
    reader = visit(figure("CDN/chelsea.png") + gap() + figure("CDN/rocket.jpg", "Lift-off"))
    with reader.open_panel() as panel:
        panel.get_by_role("button", name="List its images").dispatch_event("click")
        expect(panel.locator("li")).to_contain_text([" cat", "Lift-off"])
        expect(panel.locator("#announcement")).to_be_empty()
        panel.get_by_role("button", name="Describe image 2").dispatch_event("click")
        expect(panel.locator("#announcement")).to_contain_text("rocket")
        assert reader.tab.evaluate("scrollY") == 0
        assert violations(panel) == []


def test_axe_finds_nothing_in_the_card_or_our_pages(browser, visit, empty_library):
    def in_light_and_dark(frame):
        for scheme in ("light", "dark"):
            reader.tab.emulate_media(color_scheme=scheme)
            yield from violations(frame)

    reader = visit(figure("CDN/coffee.png", "An espresso. Photo: A. Lee"))
    card = reader.right_click("#cat")
    expect(card.locator("#announcement")).to_contain_text("Appears to be a photo: ")
    card.get_by_role("button", name="Keep").click()
    expect(card.locator("#announcement")).to_have_text("Kept in the library.")
    assert list(in_light_and_dark(card)) == []
    for name, ready in (
        ("options", "text=Connected"),
        ("welcome", "text=Connected"),
        ("library", "li img"),
    ):
        reader.tab.goto(browser.options.url.replace("options/options", f"{name}/{name}"))
        reader.tab.locator(ready).wait_for()
        assert list(in_light_and_dark(reader.tab)) == []


def test_turning_on_and_off_is_announced(read):
    reader = read(figure("chelsea.png") + gap() + figure("rocket.jpg", name="far"))
    reader.toggle()
    assert reader.notice() == "Cutline is on: 2 pictures."
    reader.toggle()
    reader.wait_until(lambda: reader.notice() == "Cutline is off.")


def test_an_image_without_a_name_gets_one_so_that_it_is_not_skipped(read):
    background = "<div style='width:450px;height:300px;background:url(rocket.jpg) 0/cover'></div>"
    reader = read(background + gap() + figure("chelsea.png"))
    reader.toggle()
    reader.wait_to_hear(" rocket")
    assert "Not described yet." in reader.heard()
    # While it is still below the screen.
    reader.evaluate("scrollTo(0, cat.offsetTop - 1.5 * innerHeight)")
    reader.wait_until(lambda: any(" cat" in said for said in reader.described()))
    reader.toggle()
    reader.wait_until(lambda: not reader.evaluate("document.querySelector('[role], [aria-labelledby]')"))  # fmt: skip


def test_after_escape_the_reader_goes_on_from_the_image(read):
    reader = read(f"<a href=#>Top</a>{figure('chelsea.png')}<a id=next href=#>Next</a>")
    reader.step()
    reader.wait_to_read(" cat")
    reader.escape_card()
    assert reader.evaluate("document.activeElement.id") == "cat"
    reader.press_tab()
    assert reader.evaluate("[document.activeElement.id, cat.hasAttribute('tabindex')]") == ["next", False]  # fmt: skip


def test_the_panel_keeps_its_focus_when_the_address_changes_or_a_frame_comes(visit, page_url):
    reader = visit(figure("chelsea.png"))
    with reader.open_panel() as panel:
        reader.toggle()
        (button := panel.get_by_role("button", name="Describe image 1")).focus()
        reader.evaluate("history.replaceState(0, '', '?part=2')")
        frame = f"<iframe width=500 height=400 src={page_url(figure('rocket.jpg'))}></iframe>"
        reader.evaluate(f"document.body.insertAdjacentHTML('beforeend', {frame!r})")
        reader.tab.frame_locator("iframe").locator("img").wait_for()
        reader.browser.command(reader.tab, {"annotate": True})
        expect(panel.locator("li")).to_have_count(2)
        assert button.evaluate("(button) => button === document.activeElement")


def test_a_daemon_that_stays_down_is_announced_once(visit, daemon_down):
    reader = visit(figure("chelsea.png"))
    reader.toggle()
    reader.wait_for_chips(1)
    card = reader.press_chip("#cat")
    reader.wait_to_read(" cat", "#announcement")
    card.evaluate("window.said = []; new MutationObserver(() => said.push(announcement.textContent)).observe(announcement, { childList: true })")  # fmt: skip
    with daemon_down():
        card.get_by_role("button", name="Look closer").click()
        reader.wait_to_read("not running", "#announcement")
        reader.pause(3.5)
        assert len(card.evaluate("said")) == 1
