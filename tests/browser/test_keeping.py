"""The extension records what the user chose and no more, and loses no picture that was kept."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.reader import figure
from tests.support import cutline, exported, kept_pages

FIGURE = figure("CDN/chelsea.png")

pytestmark = pytest.mark.usefixtures("empty_library")


def open_card(visit, body=FIGURE):
    reader = visit(body)
    reader.toggle()
    reader.wait_for_chips(1)
    return reader, reader.press_chip("#cat")


@pytest.mark.parametrize("source", ["chelsea.png", "CDN/chelsea.png"])
def test_the_button_says_what_the_library_holds(visit, source):
    _, card = open_card(visit, figure(source))
    card.get_by_role("button", name="Keep").click()
    expect(card.locator("#keep")).to_have_text("Kept")
    _, card = open_card(visit, figure(source))
    expect(card.locator("#keep")).to_have_text("Kept")
    cutline("forget", "--all")
    expect(card.locator("#keep")).to_have_text("Keep")


def test_a_picture_is_kept_though_the_page_is_left_at_once(visit):
    reader = visit(figure("astronaut.png", "Leaving soon"))
    page = reader.tab.url
    reader.right_click("#cat").get_by_role("button", name="Keep").click()
    reader.tab.goto("about:blank")
    assert reader.wait_until(kept_pages) == [page]


def test_a_picture_that_is_kept_while_it_is_looked_at_gets_its_sentence(visit):
    reader = visit(figure("camera.png", "Still looking"))
    reader.right_click("#cat").get_by_role("button", name="Keep").click()
    reader.wait_until(lambda: [e for e in exported() if e["sightings"][0]["description"]["sentence"]])  # fmt: skip
    assert "…" not in exported()[0]["sightings"][0]["description"]["sentence"]


def test_a_picture_waits_for_a_daemon_that_is_down_and_the_user_is_told(
    browser, visit, daemon_down
):
    reader, card = open_card(visit)
    page = reader.tab.url
    with daemon_down():
        card.get_by_role("button", name="Keep").click()
        expect(card.locator("#announcement")).to_contain_text("will be kept as soon as")
        expect(card.locator("#keep")).to_have_text("Not kept yet")
        reader.tab.goto("about:blank")
        assert "not kept" in browser.options.evaluate("chrome.action.getTitle({})")
    visit(figure("rocket.jpg")).toggle()
    assert reader.wait_until(kept_pages) == [page]
    reader.wait_until(lambda: not browser.options.evaluate("chrome.action.getBadgeText({})"))


def test_keeping_everything_leaves_a_closer_look_as_it_is(browser, visit):
    browser.options.evaluate("chrome.storage.local.set({ keepAll: true })")
    card = visit(FIGURE).right_click("#cat")
    expect(card.locator("#announcement")).to_contain_text("Appears to be a photo: ")
    expect(card.locator("#keep")).to_have_text("Kept")
    (before,) = exported()[0]["sightings"]
    open_card(visit)
    ((after,),) = (entry["sightings"] for entry in exported())
    assert after["seen"] > before["seen"]
    assert after["description"]["sentence"] == before["description"]["sentence"] is not None


def test_forgetting_under_a_site_filter_spares_the_other_sites(browser, visit, origins):
    browser.options.evaluate("chrome.storage.local.set({ keepAll: true })")
    reader, _ = open_card(visit, figure("chelsea.png"))
    reader.tab.goto(elsewhere := reader.tab.url.replace(*origins))
    reader.toggle()
    reader.wait_for_chips(1)
    assert len(exported()[0]["sightings"]) == 2
    reader.tab.goto(browser.options.url.replace("options/options", "library/library"))
    reader.tab.locator("#query").fill("site:localhost")
    reader.tab.keyboard.press("Enter")
    reader.tab.get_by_role("button", name="Forget on localhost").click()
    expect(reader.tab.locator("#status")).to_have_text("Nothing matches.")
    reader.tab.reload()
    reader.wait_until(lambda: kept_pages() == [elsewhere])


@pytest.mark.parametrize("typed", ["*.bank.localhost", "https://www.Bank.localhost:8/x", ".bank.localhost"])  # fmt: skip
def test_a_site_to_leave_out_holds_from_the_moment_it_is_typed(browser, visit, typed):
    with browser.context.new_page() as settings:
        settings.goto(browser.options.url)
        settings.get_by_label("Every picture that is annotated").check()
        settings.get_by_label("Never on these sites").click()
        settings.keyboard.type(f"bank*\n{typed}")
        expect(settings.locator("#unknown")).to_contain_text("nothing out: bank*")
        expect(settings.locator("#unkept")).to_have_value(f"bank*\n{typed}")
    reader = visit(figure("chelsea.png"))
    start = reader.tab.url
    for host in ("my.bank.localhost", "bank.localhost", "databank.localhost"):
        reader.tab.goto(start.replace("localhost", host))
        reader.toggle()
        reader.wait_for_chips(1)
    assert kept_pages() == [reader.tab.url]


def test_an_open_panel_leaves_the_pages_that_follow_alone(browser, visit):
    browser.options.evaluate("chrome.storage.local.set({ keepAll: true })")
    reader = visit(FIGURE)
    first = reader.tab.url
    with reader.open_panel() as panel:
        reader.toggle()
        expect(panel.locator("li")).to_contain_text(" cat")
        reader = visit(figure("rocket.jpg"))
        expect(panel.locator("#status")).to_have_text("This page is not annotated.")
        reader.tab.wait_for_timeout(1500)
        assert (reader.overlay("button"), kept_pages()) == ([], [first])
        panel.get_by_role("button", name="List its images").dispatch_event("click")
        expect(panel.locator("li")).to_contain_text(" rocket")


@pytest.mark.parametrize(
    ("chosen", "annotated"),
    [
        ("www.gov.localhost", ["www.gov.localhost"]),
        ("gov.localhost", ["www.gov.localhost", "tax.gov.localhost", "gov.localhost"]),
        ({"hosts": ["gov.localhost"]}, ["gov.localhost"]),
    ],
    ids=["typed with www", "typed", "from the menu"],
)
def test_always_on_reaches_no_further_than_the_name(browser, visit, chosen, annotated):
    reader = visit(figure("chelsea.png"))
    if isinstance(chosen, str):
        browser.options.get_by_label("Site", exact=True).fill(chosen)
        browser.options.get_by_role("button", name="Add").click()
    else:
        browser.options.evaluate(f"chrome.storage.local.set({json.dumps(chosen)})")
    reader.wait_until(lambda: browser.options.evaluate("chrome.scripting.getRegisteredContentScripts()"))  # fmt: skip
    start, found = reader.tab.url, []
    reader.tab.bring_to_front()
    for host in ("www.gov.localhost", "tax.gov.localhost", "gov.localhost"):
        reader.tab.goto(start.replace("localhost", host))
        if host in annotated:
            reader.wait_for_chips(1)
        reader.tab.wait_for_timeout(500)
        found += [host] * len(reader.overlay("button"))
    assert found == annotated


@pytest.mark.parametrize("step", ["decode", "getBoundingClientRect", "setAttribute"])
def test_a_throw_at_one_picture_leaves_the_others_annotated(browser, visit, step):
    form = "<form><input name=getAttributeNames></form>"
    reader = visit(form + figure("coffee.png", "Breakfast", "bad") + figure("chelsea.png"))
    sabotage = """async (step) => {
      const [tab] = await chrome.tabs.query({ active: true, currentWindow: true });
      const func = (step) => void (document.getElementById("bad")[step] = () => { throw new Error("unforeseen"); });
      await chrome.scripting.executeScript({ target: { tabId: tab.id }, func, args: [step] });
    }"""
    reader.tab.bring_to_front()
    browser.options.evaluate(sabotage, step)
    reader.toggle()
    reader.wait_until(lambda: any(" cat" in said for said in reader.heard()))
    reader.tab.evaluate("cat.src = 'rocket.jpg'")
    reader.wait_until(lambda: any(" rocket" in said for said in reader.heard()))
