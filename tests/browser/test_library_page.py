"""The library page, on a library of more than one page of hits."""

import shutil
from datetime import date, timedelta

import pytest
from playwright.sync_api import expect

from cutline import folders
from cutline.library.store import Library
from tests.support import captioned, cutline, kept_pages, photo_bytes, wait_until

DAYS = 62


@pytest.fixture(scope="module")
def filled(daemon, tmp_path_factory):
    """A cat that was seen on two sites, a second cat, a rocket, and days without pixels."""
    cutline("forget", "--all")
    cat = photo_bytes("chelsea.png")
    with Library() as library:
        for day in range(DAYS):
            library.keep(f"https://diary.example/{day}", None, [captioned(f"Day {day}", None)])
        for site, caption, content in (
            ("space", "Lift-off", photo_bytes("rocket.jpg")),
            ("pets", "Her twin", cat + b"\0"),
            ("pets", "Our cat", cat),
            ("blog", "Our cat", cat),
        ):
            library.keep(f"https://{site}.example/", site.title(), [captioned(caption, content)])
    yield shutil.copy(folders.library(), tmp_path_factory.mktemp("library"))
    cutline("forget", "--all")


@pytest.fixture
def page(filled, visit):
    shutil.copy(filled, folders.library())
    with visit("").open_own_page("library") as opened:
        expect(opened.locator("#status")).to_have_text(f"1 to 60 of {DAYS + 3} pictures")
        yield opened


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def expect_status(page, text):
    expect(page.locator("#status")).to_have_text(text)


def test_all_hits_are_counted_and_reached_and_back_and_reload_keep_them(page):
    first = page.locator("li").all_inner_texts()
    press(page, "Next")
    expect_status(page, "61 to 65 of 65 pictures")
    page.reload()
    expect_status(page, "61 to 65 of 65 pictures")
    assert len({*first, *page.locator("li").all_inner_texts()}) == 65
    page.go_back()
    expect(page.locator("li")).to_have_count(60)


def test_the_most_alike_come_first_and_stay_under_a_filter_and_a_forget(page):
    press(page, "Find similar")
    expect(page.locator("li")).to_contain_text(["100% like", "% like"])
    press(page, "photo")
    expect(page.locator("li")).to_contain_text(["type: photo; 100% like", "% like"])
    expect(page.get_by_role("button", name="photo", exact=True)).to_be_focused()
    page.locator("li", has_text="Her twin").get_by_role("button", name="Forget").click()
    expect_status(page, "1 picture")
    page.reload()
    expect(page.locator("li")).to_contain_text("Our cat")


def test_every_page_of_a_picture_is_shown(page):
    page.get_by_text("Seen on 1 more page").click()
    expect(page.locator("li").first.get_by_role("link")).to_have_text(["Blog", "Pets"])


def test_dates_narrow_the_hits(page):
    for days, status in ((2, "Nothing matches."), (-1, "1 to 60 of 65 pictures")):
        page.get_by_label("From").fill(str(date.today() + timedelta(days)))
        press(page, "Search")
        expect_status(page, status)


def test_a_forget_can_be_undone_and_otherwise_takes_effect(page):
    before = kept_pages()
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Forget everything")
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    page.keyboard.press("Enter")
    expect_status(page, "1 to 60 of 65 pictures")
    page.get_by_label("Site", exact=True).fill("diary.example")
    press(page, "Forget this site")
    expect(page.locator("li:visible")).to_have_count(3)
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()
    wait_until(lambda: kept_pages() == [source for source in before if "diary" not in source])
    press(page, "Forget everything")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.reload()
    expect_status(page, "Nothing is kept yet. Press Keep on a picture's card.")


def test_a_forget_outlives_its_page_and_spares_what_is_kept_later(browser, page):
    page.get_by_label("Site", exact=True).fill("pets.example")
    press(page, "Forget this site")
    expect(page.get_by_role("button", name="Undo")).to_be_visible()
    page.goto("about:blank")
    with Library() as library:
        library.keep("https://pets.example/later", None, [captioned("Later", None)])
    assert browser.options.evaluate("chrome.alarms.get('forgetting')")
    browser.options.evaluate("import('/background/forgetting.js').then((m) => m.forgetDue(0))")
    assert [source for source in kept_pages() if "pets" in source] == ["https://pets.example/later"]
