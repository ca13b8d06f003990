"""Words and pixels together, through the Python interface."""

import asyncio

import pytest

import cutline
from tests.support import PROSE, photo_bytes


@pytest.fixture
def describe(site, models):
    (site / "motorcycle_left.png").write_bytes(photo_bytes("motorcycle_left.png"))

    def describe_figure(photo, caption="", alt="", around=PROSE, language="en", **options):
        page = site / "figure.html"
        figure = (
            f'<figure><img src="{photo}" alt="{alt}"><figcaption>{caption}</figcaption></figure>'
        )
        page.write_text(f'<html lang="{language}"><article>{around}{figure}{around}', "utf-8")
        return cutline.describe(page, render=False, **options).images[0]

    return describe_figure


def sources(terms):
    return {term.label: term.evidence for term in terms}


def test_what_words_and_pixels_agree_on_comes_first(describe):
    image = describe("motorcycle_left.png", "A piano behind a red motorbike")
    first = image.facets.object[0]
    assert (first.label, first.attributes, first.evidence[-1]) == ("motorbike", ["red"], "pixels")
    assert [image.regions[n].subject for n in first.regions] == [True]
    assert "piano" not in sources(image.facets.object)
    assert "motorcycle" not in sources(image.facets.object)


def test_kinds_merge_into_one_term_with_the_captions_noun(describe):
    terms = describe("chelsea.png", "My tabby at rest", alt="A cat").facets.object
    assert sources(terms) == {"tabby": ["caption", "alt", "pixels"]}


def test_a_noun_outside_the_vocabulary_can_label_a_region(describe):
    image = describe("coffee.png", "An espresso")
    assert sources(image.facets.object)["espresso"][-1] == "pixels"
    assert "espresso" in {region.label for region in image.regions}


def test_the_pixels_choose_among_senses(describe):
    # The commoner "rocket" of a salad bowl would be a plant.
    (term, *_) = describe("rocket.jpg", "Rocket with salad greens, herbs and leaves").facets.object
    assert (term.sense, term.evidence[-1]) == ("rocket.n.01", "pixels")


def test_a_name_is_never_said_to_be_seen(describe):
    (name,) = (
        t for t in describe("astronaut.png", "Eileen Collins smiles").facets.object if t.specific
    )
    assert (name.label, name.evidence) == ("Eileen Collins", ["caption"])


def test_things_in_the_text_around_are_not_objects_unless_seen(describe):
    around = "<p>The dog and the horse were sold to a farmer, who also keeps a cat in his barn.</p>"
    assert sources(describe("chelsea.png", around=around).facets.object) == {
        "cat": ["context", "pixels"]
    }


def test_an_image_without_pixels_gets_facets_from_its_words(describe):
    image = describe("missing.jpg", "Two herons on a roof")
    assert (image.type, image.sha256, image.problem) == (None, None, "image not loaded")
    assert sources(image.facets.object) == {"herons": ["caption"], "roof": ["caption"]}
    assert image.summary == "Captioned “Two herons on a roof”."


def test_a_file_name_that_runs_together_is_parted(describe):
    assert sources(describe("IMG_01_harbourcrane-300x200.jpg").facets.object) == {
        "harbour crane": ["filename"]
    }


def test_an_inline_stand_in_is_not_called_blank(describe):
    stand_in = "data:image/gif;base64,R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7"
    image = describe(stand_in, "Two herons on a roof")
    assert (image.type, image.problem) == (None, "image not loaded")


def test_a_name_is_no_object_where_nobody_is_in_the_picture(describe):
    facets = describe("coffee.png", "Jasper Johns, 1958").facets
    assert "Jasper Johns" in sources(facets.abstract)
    assert "Jasper Johns" not in sources(facets.object)


def test_what_the_caption_of_a_text_names_is_what_it_is_about(describe, site):
    (site / "page.png").write_bytes(photo_bytes("page.png"))
    facets = describe("page.png", "Coins on a table").facets
    assert (facets.object, facets.relation) == ([], [])
    assert "coins" in sources(facets.abstract)


def test_a_word_in_bold_weighs_more(describe):
    terms = describe("missing.jpg", "An old heron and an <b>otter</b>").facets.object
    assert [term.label for term in terms] == ["otter", "heron"]


def test_only_the_alt_text_gives_the_person_the_pages_name(describe):
    image = describe("astronaut.png", "Eileen Collins smiles")
    assert "a photo of a person" in image.summary
    assert image.alt_text.startswith("A photo of Eileen Collins")
    assert "Collins" not in describe("astronaut.png", "A suit made by Eileen Collins").alt_text


def test_a_word_that_the_pixels_rule_out_is_no_object(describe):
    assert "record" not in sources(describe("rocket.jpg", "Record setting launches").facets.object)


def test_two_prices_are_no_formula(describe):
    terms = sources(describe("coffee.png", "A $3 coffee and a $1 spoon, at $x^2$").facets.object)
    assert terms["coffee"][0] == "caption"


@pytest.mark.parametrize("caption", ["A $3 coffee", "Selling £2 coffees", "A 5 star coffee"])
def test_a_price_or_a_grade_is_no_count(describe, caption):
    assert {term.count for term in describe("coffee.png", caption).facets.object} == {None}


def test_a_broken_image_is_a_problem_and_no_error(describe, site):
    (site / "cut.png").write_bytes((site / "chelsea.png").read_bytes()[:900])
    assert describe("cut.png", "A cat").problem == "image is damaged"


def test_another_language_keeps_its_caption_and_gets_facets_from_pixels(describe):
    around = "<p>Der Rat hat am Dienstag lange getagt und will die alte Brücke noch vor dem Winter richten.</p>"
    image = describe(
        "chelsea.png", "Der Kater hat die Hand fast erreicht", around=around, language="de"
    )
    assert image.caption.text == "Der Kater hat die Hand fast erreicht"
    assert sources(image.facets.object) == {"cat": ["pixels"]}
    assert image.facets.abstract == image.facets.relation == []


def test_a_caption_of_another_picture_is_flagged(describe):
    image = describe("chelsea.png", "A train crossing a bridge over a river")
    assert image.caption.mismatch
    assert image.caption.clues[-1] == "does not seem to match the picture"
    assert image.summary.endswith("Appears to be a photo of a cat. That is unlike its caption.")
    assert not describe("chelsea.png", "A cat staring ahead").caption.mismatch


@pytest.mark.parametrize(
    ("photo", "caption", "correspondence"),
    [
        ("chelsea.png", "A cat staring ahead", "component"),
        ("motorcycle_left.png", "The garage", "whole"),
        ("rocket.jpg", "The future of spaceflight", "illustrative"),
        ("chelsea.png", "Inflation and monetary policy", "metaphorical"),
        ("coffee.png", "It was bought in 1990 for a wedding.", "background"),
    ],
)
def test_correspondence(describe, photo, caption, correspondence):
    assert describe(photo, caption).caption.correspondence == correspondence


def test_the_summary_hedges_the_pixels_and_does_not_repeat_the_alt(describe):
    assert describe("chelsea.png").summary == "Appears to be a photo of a cat."
    assert "Our cat" not in describe("chelsea.png", "Our cat", alt="Our cat").summary
    assert (
        describe("chelsea.png", "At home").summary
        == "Captioned “At home”. Appears to be a photo of a cat."
    )


def test_the_users_labels_are_not_merged_with_the_pages_nouns(describe):
    terms = sources(describe("chelsea.png", "A tabby", labels=["Cat", "Dog"]).facets.object)
    assert terms == {"tabby": ["caption"], "Cat": ["pixels"]}


def test_describe_works_inside_an_event_loop(site):
    async def notebook():
        return cutline.describe(site / "index.html", "captions")

    assert asyncio.run(notebook()).images[0].box is not None
