"""The extension's own pages say how things stand, where the user is looking."""

from playwright.sync_api import expect

from cutline.server import credentials
from tests.browser.reader import figure


def test_the_welcome_page_checks_the_connection_names_the_keys_and_has_a_picture(
    visit, daemon_down
):
    reader = visit("")
    with daemon_down():
        reader.tab.goto(reader.browser.options.url.replace("options/options", "welcome/welcome"))
        expect(reader.tab.locator("#status")).to_contain_text("not running")
    reader.tab.get_by_role("button", name="Check again").click()
    expect(reader.tab.locator("#status")).to_contain_text("Connected")
    expect(reader.tab.locator("kbd")).to_have_count(4)
    reader.tab.get_by_role("button", name="describe it now").click()
    reader.wait_to_read("boat")
    reader.escape_card()
    reader.toggle()
    assert reader.notice() == "Cutline is on: 1 picture."


def test_the_panel_names_a_daemon_that_is_down_and_recovers(visit, daemon_down):
    reader = visit(figure("chelsea.png"))
    with reader.open_panel() as panel:
        with daemon_down():
            reader.toggle()
            expect(panel.locator("#status")).to_contain_text("not running")
        expect(panel.locator("li")).to_contain_text(" cat")
        expect(panel.locator("#status")).to_be_empty()


def test_a_failed_question_is_no_models_guess(visit, daemon_down):
    reader = visit(figure("chelsea.png"))
    reader.toggle()
    reader.wait_for_chips(1)
    card = reader.press_chip("#cat")
    with daemon_down():
        card.get_by_label("Question").fill("Is it asleep?")
        card.get_by_role("button", name="Ask").click()
        reader.wait_to_read("^No answer: Cutline is not running", "#announcement")


def test_a_forms_message_stands_beside_it_until_it_is_used_again(visit, daemon, daemon_down):
    code = credentials.pairing_code(daemon.port)
    with daemon_down(), visit("").open_own_page("options") as settings:
        expect(settings.locator("#status")).to_contain_text("not running")
        for label, wrong, message in (
            ("Site", "no site!", "not the name of a site"),
            ("Pairing code", code[:-5], "not a whole pairing code"),
        ):
            (field := settings.get_by_label(label, exact=True)).fill(wrong)
            field.press("Enter")
            expect(settings.get_by_text(message)).to_be_in_viewport()
            field.fill("")
            expect(settings.get_by_text(message)).to_have_count(0)
        field.fill(f" {code[:40]} {code[40:]}")
        field.press("Enter")
        expect(settings.locator("#status")).to_contain_text("Connected")
