"""The overlay and the card: the real extension in Chromium, with the real daemon and models."""

import json

from playwright.sync_api import expect

from cutline.server import credentials
from tests.browser.reader import figure
from tests.support import cutline, kept_pages, mock_server

FIGURE = figure("CDN/chelsea.png", "At home &lt;b&gt;alone&lt;/b&gt;")
STRICT = "default-src 'none'; img-src *; require-trusted-types-for 'script'"


def test_the_toolbar_button_annotates_and_a_chip_opens_the_card(visit):
    reader = visit(f"<img src=rocket.jpg width=16 height=16>{FIGURE}")
    before = reader.tab.locator("#cat").bounding_box()
    reader.toggle()
    reader.wait_for_chips(1)
    card = reader.press_chip("#cat")

    expect(card.locator("#summary")).to_contain_text("cat")
    expect(card.locator(".quote").first).to_have_text("At home <b>alone</b>")
    assert reader.wait_until(lambda: reader.overlay("path"))[0]["d"].startswith("M")
    card.get_by_text("cat seen").hover()
    reader.wait_until(lambda: [path.get("class") for path in reader.overlay("path")] == ["lit"])
    card.locator(".quote").first.hover()
    (mark,) = reader.wait_until(lambda: reader.overlay("span"))
    top = float(mark["style"].split("top: ")[1].partition("px")[0])
    assert abs(top - reader.tab.locator("figcaption").bounding_box()["y"]) < 3
    assert reader.tab.locator("#cat").bounding_box() == before

    reader.escape_card()
    reader.wait_until(lambda: not reader.overlay("iframe") and not reader.overlay("path"))
    reader.toggle()
    expect(reader.tab.locator("[popover], [aria-labelledby]")).to_have_count(0)


def test_a_right_click_gives_a_sentence_answers_and_text_to_copy(visit):
    reader = visit(f"{FIGURE}<textarea></textarea>")
    card = reader.right_click("#cat")
    expect(card.locator("#announcement")).to_contain_text("Appears to be a photo: ")
    card.get_by_label("Question").fill("What animal is this?")
    card.get_by_role("button", name="Ask").click()
    expect(card.locator("#answers")).to_contain_text("cat", ignore_case=True)

    def copied(name):
        card.get_by_role("button", name=name).click()
        reader.tab.locator("textarea").fill("")
        reader.tab.keyboard.press("ControlOrMeta+v")
        return reader.tab.locator("textarea").input_value()

    assert "cat" in copied("Copy alt text")
    assert json.loads(copied("Copy JSON"))["type"] == "photo"


def test_a_picture_in_view_gets_its_sentence_without_a_click_unless_that_is_off(browser, visit):
    far = figure("CDN/rocket.jpg", "Far below", "far")
    reader = visit(f"{FIGURE}<div style='height: 3000px'></div>{far}", sentences=True)
    reader.toggle()
    reader.wait_to_hear("Appears to be a photo: ")
    browser.options.evaluate("chrome.storage.local.set({ sentences: false })")
    reader.tab.locator("#far").scroll_into_view_if_needed()
    reader.wait_to_hear("cat", "a photo of a rocket")
    reader.tab.wait_for_timeout(3000)
    reader.wait_to_hear("cat", "a photo of a rocket")


def test_a_right_click_describes_that_image_alone_however_small(visit):
    reader = visit(f"<header><a href=/><img id=logo src=rocket.jpg width=30></a></header>{FIGURE}")
    expect(reader.right_click("#logo").locator("dl")).to_contain_text("rocket")
    assert reader.overlay("button") == []


def test_of_two_copies_the_clicked_one_is_described(visit):
    reader = visit(FIGURE + figure("CDN/chelsea.png", "The second copy", "other"))
    expect(reader.right_click("#other").locator(".quote").first).to_have_text("The second copy")


def test_it_works_under_a_strict_policy(visit):
    reader = visit(f'</body><script>document.head.innerHTML = `<meta http-equiv=Content-Security-Policy content="{STRICT}">`</script>{FIGURE}')  # fmt: skip
    expect(reader.right_click("#cat").locator("#summary")).to_contain_text("cat")


def test_a_page_can_neither_read_descriptions_nor_press_a_chip(visit):
    reader = visit(FIGURE)
    reader.toggle()
    reader.wait_to_hear(" cat")
    reader.tab.evaluate("""() => {
      for (const e of document.querySelectorAll("[popover], span")) {
        e.style.setProperty("display", "block", "important");
        e.dispatchEvent(new MouseEvent("click", { bubbles: true, composed: true }));
      }
      cat.dispatchEvent(new MouseEvent("contextmenu", { bubbles: true }));
    }""")
    reader.tab.wait_for_timeout(200)
    assert not reader.overlay("iframe")
    expect(reader.press_chip("#cat").locator("#summary")).to_contain_text(" cat")
    assert not reader.tab.evaluate("window.find('Appears to be', false, false, true, false, true)")
    assert "Appears" not in reader.tab.content()


def test_nothing_is_sent_to_another_program_on_the_port_and_it_recovers(browser, visit, daemon):
    reader = visit(FIGURE)
    repair = "async (p) => (await import('/shared/pairing.js')).savePairing(p)"
    try:
        with mock_server(lambda _: (200, {}, b'{"proof": "guess"}')) as (url, seen):
            port = int(url.rpartition(":")[2])
            browser.options.evaluate(repair, {"port": port, "token": daemon.token})
            reader.toggle()
            assert "is not your Cutline" in reader.notice()
        assert {(r.command, r.headers["Authorization"]) for r in seen} == {("GET", None)}
    finally:
        browser.options.evaluate(repair, {"port": daemon.port, "token": daemon.token})
    reader.wait_to_hear(" cat")


def test_a_daemon_of_another_version_is_named(browser, daemon):
    def handshake(request):
        proof = credentials.proof(
            daemon.token, request.server.server_port, request.path.partition("=")[2]
        )
        return 200, {}, json.dumps({"proof": proof, "version": "9.0.0"}).encode()

    verify = "async (p) => (await import('/shared/link.js')).verifyDaemon(p).catch((error) => error.message)"
    with mock_server(handshake) as (url, _):
        pairing = {"port": int(url.rpartition(":")[2]), "token": daemon.token}
        assert "is version 9.0.0, but the extension is" in browser.options.evaluate(verify, pairing)


def test_the_library_keeps_what_is_asked_for_and_forgets_it(browser, visit, empty_library):
    reader = visit(FIGURE + figure("coffee.png", "Breakfast", "cup"))
    reader.toggle()
    reader.wait_for_chips(2)
    card = reader.press_chip("#cat")
    card.get_by_role("button", name="Keep").click()
    expect(card.locator("#keep")).to_have_text("Kept")
    with reader.open_own_page("library") as library:
        expect(library.locator("li")).to_have_count(1)
        library.locator("#query").fill("animal")
        library.keyboard.press("Enter")
        expect(library.locator("li")).to_contain_text("a kind of animal")
        expect(library.locator("li img")).to_have_js_property("naturalWidth", 256)
        library.get_by_role("button", name="Forget", exact=True).click()
        expect(library.locator("#status")).to_have_text("Nothing matches.")
        library.reload()
        reader.wait_until(lambda: not kept_pages())

    kept = "async () => (await (await (await import('/shared/daemon.js')).call('search')).json()).hits.length"
    for settings, count in (
        ({"keepingPaused": True, "unkeptSites": []}, 0),
        ({"keepingPaused": False, "unkeptSites": ["localhost"]}, 0),
        ({"unkeptSites": []}, 1),
    ):
        browser.options.evaluate(
            "(s) => chrome.storage.local.set(s)", {"keepAll": True, **settings}
        )
        reader = visit(FIGURE)
        reader.toggle()
        reader.wait_for_chips(1)
        assert browser.options.evaluate(kept) == count
    assert cutline("forget", "--all").stdout == "Forgot 1 image.\n"


def test_a_private_window_is_never_recorded(browser):
    decide = """async () => {
      await chrome.storage.local.set({ keepAll: true });
      const { addressToKeep, answerKeepButton } = await import("/background/keeping.js");
      const sender = { tab: { incognito: true, url: "https://example.org/" } };
      const pressed = await answerKeepButton({ keep: {} }, sender);
      return [await addressToKeep({ body: { images: {} } }, sender), pressed.problem];
    }"""
    assert browser.options.evaluate(decide) == [None, "Nothing is kept from a private window."]


def test_a_picture_that_the_user_has_left_holds_up_no_other(visit):
    reader = visit(
        figure("CDN/astronaut.png", "Passed over") + figure("chelsea.png", "Our cat", "next")
    )
    reader.right_click("#cat")
    reader.wait_to_read("Appears")
    reader.right_click("#next")
    reader.wait_to_read("Our cat.*a photo: ", "#announcement")
    reader.wait_to_hear("a photo of", "a photo: ")
