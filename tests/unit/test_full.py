"""Depth "full" with the real models: boxes, text, the sentence and questions."""

import pytest
from PIL import Image, ImageDraw, ImageFont

import cutline
from cutline.language.lineup import names_from_left
from tests.support import PROSE, bar_chart, lettered, photo


@pytest.fixture
def describe(tmp_path, models):
    def describe_image(image, caption="", depth="full", **options):
        image.save(tmp_path / "x.png")
        figure = f"<figure><img src=x.png><figcaption>{caption}</figcaption></figure>"
        (tmp_path / "x.html").write_text(f"<html lang=en>{PROSE}{figure}{PROSE}", "utf-8")
        return cutline.describe(tmp_path / "x.html", depth, render=False, **options).images[0]

    return describe_image


def in_a_row(*names):
    row = Image.new("RGB", (400 * len(names), 400), "white")
    for place, name in enumerate(names):
        row.paste(photo(name).convert("RGB").resize((380, 380)), (400 * place + 10, 10))
    return row


def test_a_photo_gets_boxes_and_a_sentence_without_the_models_opening(describe):
    image = describe(photo("chelsea.png"))
    assert "cat" in image.sentence
    assert image.sentence.startswith("A ")
    assert image.sentence.endswith(".")
    (cat,) = image.objects
    assert cat.label == "cat"
    assert cat.box[2] * cat.box[3] > 0.5
    assert image.text is None


def test_things_are_counted_and_placed(describe):
    image = describe(in_a_row("astronaut.png", "astronaut.png"))
    assert "people" in [term.label for term in image.facets.object]
    assert [thing.label for thing in image.objects].count("person") == 2
    assert "two cats" in describe(in_a_row("chelsea.png", "chelsea.png")).details
    image = describe(in_a_row("chelsea.png", "coffee.png"), "A cat and a cup")
    centres = {thing.label: thing.box[0] + thing.box[2] / 2 for thing in image.objects}
    assert centres["cat"] < 0.5 < centres["cup"]


def test_a_rare_thing_gets_no_box_on_a_related_one(describe):
    image = describe(photo("astronaut.png"))
    assert "spacesuit" in [term.label for term in image.facets.object]
    assert all(thing.box[0] < 0.5 for thing in image.objects if thing.label == "spacesuit")


def test_names_go_to_boxes_only_where_the_count_agrees(describe):
    pair = in_a_row("astronaut.png", "astronaut.png")
    named = describe(pair, "From left: Ada Stone and Mira Okafor").objects
    lefts = {thing.label: thing.box[0] for thing in named}
    assert lefts["Ada Stone"] < 0.4 < lefts["Mira Okafor"]
    unnamed = describe(pair, "From left: Ada Stone, Lee Chan and Mira Okafor").objects
    assert "Ada Stone" not in {thing.label for thing in unnamed}


@pytest.mark.parametrize(
    ("caption", "names"),
    [
        ("The crew. From left: Ada Stone, Lee Chan and Mira Okafor at the pad.", "Ada Stone|Lee Chan|Mira Okafor"),
        ("Ada Stone, 34, and Lee van Chan (L-R)", "Ada Stone|Lee van Chan"),
        ("From right to left, Ada Stone and Lee Chan", "Lee Chan|Ada Stone"),
        ("Ada Stone (right) meets Lee Chan (left)", "Lee Chan|Ada Stone"),
        ("Left to right: Siemens chief Ada Stone and Lee Chan", "Ada Stone|Lee Chan"),
        ("From left: Ada Stone, a waiter and Lee Chan", ""),
        ("Back row, from left: Ada Stone and Lee Chan", ""),
        ("Ada Stone (left) with friends", ""),
        ("Ada Stone and Lee Chan", ""),
    ],
)  # fmt: skip
def test_who_stands_where(caption, names):
    assert "|".join(names_from_left(caption)) == names


def test_a_chart_is_told_by_its_type_title_and_text_even_at_depth_facets(describe):
    for depth in ("facets", "full"):
        image = describe(bar_chart(), depth=depth)
        assert "chart" in image.summary
        assert "rents in leeds" in image.summary.lower()
        assert image.summary.endswith("Its text reads “2020, 2021, 2022, 2023”.")
        assert ("Leeds", ["ocr"]) in [(t.label, t.evidence) for t in image.facets.abstract]


def test_columns_are_read_one_after_the_other(describe):
    left = ["The river rose all night", "and covered the low road", "before anyone was awake"]
    right = ["By noon the water fell", "and the town began to", "count what it had lost"]
    columns = [
        (line, x, 120 + 36 * n, 24)
        for x, column in ((40, left), (440, right))
        for n, line in enumerate(column)
    ]
    heading = "A long night of water in the lower valley"
    image = describe(lettered([(heading, 60, 30, 36), *columns], (800, 280)))
    assert image.text.split("\n") == [heading, *left, *right]


def test_text_in_a_photo_is_read_at_depth_full_alone(describe):
    scene = photo("coffee.png").convert("RGB")
    ImageDraw.Draw(scene).text((20, 340), "Cafe Luna", "white", ImageFont.load_default(30))
    assert describe(scene).text == "Cafe Luna"
    assert describe(scene, depth="facets").text is None


def test_the_pages_word_for_a_person_is_repeated_only_if_it_can_be_seen(describe):
    for word, is_seen in (("astronaut", True), ("villain", False)):
        image = describe(photo("astronaut.png"), f"The {word} at home", depth="facets")
        assert (word in image.alt_text) == is_seen


def test_what_the_caption_calls_a_rendering_is_not_called_a_photo(describe):
    image = describe(photo("rocket.jpg"), "An artist's rendering of the launch", depth="facets")
    assert "Appears to be a picture of" in image.summary


def test_a_blank_image_gets_no_sentence_and_no_guess(describe):
    image = describe(Image.new("RGB", (400, 300)), ask="What animal is this?")
    assert (image.sentence, image.objects, image.answer) == (None, [], "The image is blank.")


def test_the_summary_is_built_on_the_sentence_and_the_alt_text_has_the_pages_name(describe):
    image = describe(photo("astronaut.png"), "Eileen Collins poses before her first flight.")
    assert image.sentence[1:] in image.summary
    assert "Collins" not in image.sentence
    assert image.alt_text.startswith("Eileen Collins ")
    assert "orange" in image.details
    assert image.facets.perceptual[0].label == "orange"
