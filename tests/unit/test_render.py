"""From a record to words. No model is loaded."""

from hypothesis import given
from hypothesis import strategies as st

from cutline.records import Caption, Facets, Relation, Term
from cutline.render.rows import all_rows, view_of
from cutline.render.summary import worded
from tests.support import bare_description


def term(label, *sources, **fields):
    return Term(label=label, weight=0.8, evidence=list(sources or ["pixels"]), **fields)


def photo(*things, caption=None, relations=(), **fields):
    facets = Facets(object=list(things), relation=list(relations))
    caption = caption and Caption(caption, None, 1, [])
    return worded(bare_description(type="photo", caption=caption, facets=facets, **fields))


def texts(rows):
    return {row.name: [item.text for item in row.items] for row in rows}


def test_a_count_makes_a_plural_once():
    image = photo(term("kittens", "caption", count=2), term("mouse", count=3, attributes=["grey"]))
    for rows in (all_rows(image), view_of(image).rows):
        assert texts(rows)["Objects"] == ["2 kittens", "3 grey mice"]


def test_the_summary_adds_to_the_caption_and_the_other_lines_stand_alone():
    image = photo(term("horse", "caption", "pixels"), term("hurdle"), caption="A horse jumps")
    assert image.summary == (
        "Captioned “A horse jumps”. Appears to be a photo that also shows a hurdle."
    )
    assert view_of(image).headline == "Appears to be a photo of a horse and a hurdle."
    assert image.alt_text == "A photo of a horse and a hurdle."


def test_there_is_no_alt_text_where_too_little_is_known():
    assert photo(term("piano", "caption"), caption="A piano").alt_text is None
    assert photo(sentence="A cat asleep.").alt_text == "A cat asleep."


def test_a_thing_is_placed_last_in_its_list():
    on_grass = Relation("cow", "on", "grass", 0.5, ["pixels"])
    image = photo(term("cow"), term("grass"), term("sky"), relations=[on_grass])
    assert image.summary == "Appears to be a photo of the sky and a cow on grass."


def test_a_heading_is_told_apart_from_the_rest_of_the_text():
    image = worded(bare_description(type="chart", text="Rents\n2020\n2021", heading="Rents"))
    assert image.summary == "Appears to be a chart. Titled “Rents”. Its text reads “2020 2021”."
    assert view_of(image).headline == "Appears to be a chart. Titled “Rents”."


def test_a_screen_reader_gets_the_sentence_and_on_request_the_facets():
    view = view_of(photo(term("cat"), sentence="A cat asleep."))
    assert view.brief == "Appears to be a photo of a cat. The model sees: A cat asleep."
    assert view.detailed == f"{view.brief} Objects: cat."


PIECES = st.sampled_from(["{quote}", "{", "”. ", "Appears to be ", " Its text reads", "owl", "é"])


@given(st.lists(PIECES, max_size=6).map("".join))
def test_no_caption_changes_what_is_said_of_the_picture(caption):
    image = photo(term("cat"), caption=f"A {caption}")
    assert image.summary.startswith(f"Captioned “A {caption}”")
    assert view_of(image).headline == "Appears to be a photo of a cat."
    assert image.alt_text == "A photo of a cat."
