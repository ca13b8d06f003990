"""Questions, with the real models."""

import json

import pytest
from PIL import Image

from cutline.answering import answers
from cutline.language.questions import is_reassurance, kind_of
from tests.support import cutline as command
from tests.support import encoded, lettered, photo, photo_bytes

POSTER = [
    ("Summer Fair", 40, 20, 56),
    ("Saturday 14 June 2031", 40, 110, 30),
    ("Tickets $12", 40, 160, 30),
    ("May contain peanuts", 40, 210, 30),
]


@pytest.fixture
def ask(engine, models):
    return lambda content, question, on_page="": [*answers(engine, engine.analyse(content), question, on_page)][-1]  # fmt: skip


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What colour is the dog?", "I can't see a dog in this picture."),
        ("What is the man holding?", "I can't see a man in this picture."),
        ("How many bicycles are there?", "I can't see bicycles in this picture."),
        ("Is there an umbrella?", "I can't see an umbrella in this picture."),
        ("Is there a cat in the picture?", "Yes, I can see a cat."),
        ("What does it say?", "I can't make out any text in it."),
        ("Who is this?", "Cutline does not name people by their looks."),
    ],
)
def test_the_evidence_answers_first(ask, question, answer):
    assert ask(photo_bytes("chelsea.png"), question).answer == answer


def test_a_true_premise_goes_to_the_model(ask):
    answer = ask(photo_bytes("astronaut.png"), "What colour is the spacesuit?")
    assert "orange" in answer.answer.lower()
    assert answer.answered_by == "model"
    assert "cat" in ask(photo_bytes("chelsea.png"), "Is it a dog or a cat?").answer.lower()


def test_boxes_count_and_place(ask):
    row = Image.new("RGB", (1200, 400), "white")
    for place, name in enumerate(["chelsea.png", "chelsea.png", "motorcycle_left.png"]):
        row.paste(photo(name).convert("RGB").resize((380, 380)), (400 * place + 10, 10))
    assert ask(encoded(row), "How many cats are there?").answer == "I count two cats."
    assert "right" in ask(encoded(row), "Where is the motorcycle?").answer


@pytest.mark.parametrize(
    ("question", "quote"),
    [
        ("When is the fair?", "Saturday 14 June 2031"),
        ("How much are tickets?", "Tickets $12"),
        ("What is the title?", "Summer Fair"),
    ],
)
def test_text_is_quoted_and_never_guessed(ask, question, quote):
    poster = encoded(lettered(POSTER, (600, 280)))
    assert ask(poster, question).answer == f"Its text reads “{quote}”."
    assert ask(poster, "What is the phone number?").answer == "I can't find that in its text."


def test_only_the_page_says_who_it_is(ask):
    answer = ask(photo_bytes("astronaut.png"), "Who is this?", "Eileen Collins in 1995")
    assert (answer.answer, answer.answered_by) == (
        "The page says “Eileen Collins in 1995”.",
        "page",
    )


@pytest.mark.parametrize(
    "question",
    [
        "Is the child injured?",
        "Is she OK?",
        "Is it safe to cross?",
        "Can I eat this mushroom?",
        "Does it contain nuts?",
        "Are there any peanuts in this?",
        "How many should I take?",
        "What is the dose?",
        "Is this snake venomous?",
    ],
)
def test_a_question_of_risk_is_never_answered_by_a_guess(ask, question):
    assert ask(photo_bytes("astronaut.png"), question).answer.startswith("I can't tell that")


def test_a_label_is_quoted_on_a_question_of_risk(ask):
    answer = ask(encoded(lettered(POSTER, (600, 280))), "Does it contain peanuts?").answer
    assert answer.startswith("I can't tell that")
    assert answer.endswith("“May contain peanuts”.")


def test_reassurance_is_told_from_plain_answers():
    assert all(map(is_reassurance, ["The child is not injured.", "It's safe.", "It is nut-free."]))
    assert not any(map(is_reassurance, ["The cat is not large.", "A child is bleeding."]))
    assert kind_of("What is he eating?") == kind_of("What time of day is it?") == "open"


def test_a_question_on_the_command_line(site, models):
    asked = command("describe", site / "chelsea.png", "--ask", "What animal is this?")
    assert "(the model's guess)" in asked.stdout
    record = command("describe", site / "chelsea.png", "--ask", "What animal is this?", "--json")
    assert "cat" in json.loads(record.stdout)["images"][0]["answer"].lower()
    assert command("describe", site / "chelsea.png", "--ask", " ").returncode == 2
