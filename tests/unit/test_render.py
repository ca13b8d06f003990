"""From a record to words. No model is loaded."""

from hypothesis import given
from hypothesis import strategies as st

from cutline.records import Caption, DetectedObject, Facets, Relation, Term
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


def test_the_subject_comes_first_though_the_caption_names_it_too():
    horse = term("horse", "caption", "pixels", main=True)
    image = photo(term("hurdle"), horse, caption="A horse jumps")
    assert image.summary == (
        "Captioned “A horse jumps”. Appears to be a photo of a horse, with a hurdle."
    )
    assert view_of(image).headline == "Appears to be a photo of a horse, with a hurdle."
    assert image.alt_text == "A photo of a horse, with a hurdle."


def test_the_subject_is_told_with_what_it_does_and_where():
    rider = term("person", main=True, action="riding a horse")
    image = photo(term("horse", main=True), rider, setting="on a beach")
    assert image.summary == "Appears to be a photo of a person riding a horse on a beach."
    on_grass = Relation("cow", "on", "grass", 0.5, ["pixels"])
    cow = term("cow", main=True, attributes=["brown"])
    image = photo(cow, term("grass"), term("sky"), relations=[on_grass], setting="in a field")
    assert image.summary == "Appears to be a photo of a brown cow on grass."


def test_leftovers_are_not_presented_as_the_picture():
    image = photo(term("furniture"), term("bag"), term("mountain"))
    assert image.summary == "Appears to be a photo with a bag and a mountain in it."
    assert image.alt_text is None
    assert photo(term("piano", "caption"), caption="A piano").alt_text is None


def test_a_heading_is_told_apart_from_the_rest_of_the_text_and_ticks_are_left_out():
    text = "Rents\n0.5\n10\n2020\n2021"
    image = worded(bare_description(type="chart", subtype="bar chart", text=text, heading="Rents"))
    assert (
        image.summary == "Appears to be a bar chart. Titled “Rents”. Its text reads “2020, 2021”."
    )
    assert view_of(image).headline == "Appears to be a bar chart. Titled “Rents”."
    assert image.alt_text == "A bar chart, titled Rents."


def test_a_screen_reader_gets_the_sentence_and_on_request_the_details():
    box = DetectedObject("lamp", 0.9, (0.7, 0, 0.3, 0.3))
    terms = term("cat", "pixels", "sentence"), term("lamp", objects=[0])
    view = view_of(photo(*terms, sentence="A kitten asleep.", objects=[box]))
    assert view.brief == "Appears to be a photo: a kitten asleep. Also seen: a lamp."
    assert view.detailed == f"{view.brief} It has a lamp at the upper right. Objects: cat, lamp."


def test_two_unsure_boxes_do_not_make_a_plural():
    boxes = [DetectedObject("lamp", 0.5, (0.7, 0, 0.3, 0.3))] * 3
    assert "a lamp" in photo(term("lamp", objects=[0, 1]), objects=boxes).details
    assert "lamps" in photo(term("lamp", objects=[0, 1, 2]), objects=boxes).details


def test_the_alt_text_takes_the_pages_names():
    ada, leeds = term("Ada Stone", "caption", specific=True, main=True), term("Leeds", "caption", specific=True)  # fmt: skip
    facets = Facets([ada], [leeds], relation=[Relation("Ada Stone", "speak in", "Leeds", 1, ["caption"])])  # fmt: skip
    image = worded(bare_description(type="photo", facets=facets, sentence="A woman at a lectern."))
    assert image.alt_text == "Ada Stone at a lectern, in Leeds."


@given(st.text(min_size=1), st.sampled_from([None, 'A sign that says "stop".']))
def test_any_alt_text_is_short_and_quotes_nothing(text, sentence):
    alt_text = photo(term("sign", main=True), text=text * 30, sentence=sentence).alt_text
    assert len(alt_text) <= 150
    assert not set(alt_text) & set('"“”')


PIECES = st.sampled_from(["{quote}", "{", "”. ", "Appears to be ", " Its text reads", "owl", "é"])


@given(st.lists(PIECES, max_size=6).map("".join))
def test_no_caption_changes_what_is_said_of_the_picture(caption):
    image = photo(term("cat", main=True), caption=f"A {caption}")
    assert image.summary.startswith(f"Captioned “A {caption}”")
    assert view_of(image).headline == "Appears to be a photo of a cat."
    assert image.alt_text == "A photo of a cat."
