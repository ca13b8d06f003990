"""Mending a model's sentence, on real photos with the real models."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.fusion.collect import Collector
from cutline.fusion.evidence import Entity, NounMention
from cutline.fusion.fuse import fuse
from cutline.fusion.sentence import SentenceChecker
from cutline.fusion.verification import Verifier
from cutline.fusion.written import Written
from cutline.records import ImageContext, Request
from cutline.vision.captioning import first_sentence
from tests.support import bar_chart, bare_description, encoded, photo_bytes


def checker_for(engine, content, on_page="", *more):
    image, first = engine.analyse(content), bare_description()
    context = ImageContext(0, first, [], set(), None)
    collector = Collector(engine.language, None, context, Request("full"))
    _, entities = fuse(first, collector.collect(image), engine.term_weights)
    verifier = Verifier(engine.language, image, collector.reading, on_page)
    return SentenceChecker(verifier, [*more, *entities])


@pytest.fixture(scope="module")
def cat(engine, models):
    return checker_for(engine, photo_bytes("chelsea.png"))


@pytest.mark.parametrize(
    ("draft", "mended"),
    [
        ("A brown cat with long whiskers", "A brown cat with long whiskers"),
        ("A brown cat with long whiskers beside a pizza", "A brown cat with long whiskers"),
        ("A brown cat with long whiskers next to Angela Merkel", "A brown cat with long whiskers"),
        ('A brown cat with long whiskers and the word "Tom"', "A brown cat with long whiskers"),
        ("A brown cat with long whiskers on the left", "A brown cat with long whiskers"),
        ("A purple cat with long whiskers", "A cat with long whiskers"),
        ("A purple and brown cat with long whiskers", "A brown cat with long whiskers"),
        ("A Disney cat with long whiskers", "A cat with long whiskers"),
        ("A brown cat with long whiskers on a blue background", "A brown cat with long whiskers"),
        ("A brown cat with whiskers and blue eyes", "A brown cat with whiskers"),
        ("A cat with eleven whiskers", "A cat with several whiskers"),
        ("A cat sitting on a motorcycle", ""),
        ("A giraffe eating a banana", ""),
    ],
)
def test_what_nothing_supports_is_mended_or_the_sentence_is_dropped(cat, draft, mended):
    assert cat.mended(draft).replace("tabby ", "") == mended


@pytest.mark.parametrize(("chance", "ending"), [(0.7, ""), (0.9, " beside a pizza")])
def test_a_later_noun_must_be_surer_than_the_first(cat, monkeypatch, chance, ending):
    monkeypatch.setattr(Verifier, "chance", lambda _, noun: chance if noun.label == "pizza" else 1)
    start = "A brown cat with long whiskers"
    assert cat.mended(f"{start} beside a pizza") == start + ending


def test_a_broader_word_gives_way_to_the_subject(cat):
    assert "cat with long whiskers" in cat.mended("An animal with long whiskers")


def test_the_best_fitting_draft_is_chosen_and_an_unfitting_one_never(cat):
    assert "eyes" in cat.best(["A cat at night in the rain", "A tabby cat with large eyes"])
    assert cat.best(["A history of taxation"]) is None


def test_an_ending_that_makes_the_sentence_fit_worse_is_left_out(cat):
    assert cat.best(["A tabby cat with whiskers during a wedding"]) == "A tabby cat with whiskers"


def test_the_pages_noun_replaces_a_look_alike_where_the_pixels_allow_it(engine, models):
    (noun,) = engine.language.parse(["A lynx"])[0].nouns
    for presence in (0.2, 0.001):
        mentions = (NounMention(noun, "caption"),)
        lynx = Entity("lynx", "object", noun.senses[0], mentions, presence=presence)
        checker = checker_for(engine, photo_bytes("chelsea.png"), "A lynx", lynx)
        assert ("lynx" in checker.mended("A cougar with long whiskers")) == (presence > 0.1)


def test_an_animal_that_page_and_pixels_agree_on_replaces_any_other(engine, models):
    (noun,) = engine.language.parse(["A cat"])[0].nouns
    mentions = (NounMention(noun, "caption"),)
    seen = Entity("cat", "object", noun.senses[0], mentions, presence=0.9, is_seen=True)
    checker = checker_for(engine, photo_bytes("chelsea.png"), "A cat", seen)
    assert checker.mended("A rabbit with long whiskers") == "A cat with long whiskers"


def test_a_doubtful_sex_or_age_becomes_a_person_unless_the_page_says_it(engine, models):
    content, draft = photo_bytes("astronaut.png"), "An old man in a spacesuit beside his helmet"
    assert (
        checker_for(engine, content).mended(draft) == "A person in a spacesuit beside their helmet"
    )
    assert checker_for(engine, content, "An old man").mended(draft) == draft


@pytest.mark.parametrize(
    ("draft", "mended"),
    [
        ("A bar chart showing rents in Leeds", "A bar chart showing rents in Leeds"),
        ("A bar chart showing rents in Leeds from 1990", "A bar chart showing rents in Leeds"),
        ("A bar chart showing rents in Leeds increasing", "A bar chart showing rents in Leeds"),
        ("A chart showing the average temperature", ""),
        ("A chart with bars", ""),
        ("A pie chart showing rents in Leeds", ""),
        ("A bar chart showing rents in Leeds on the vertical axis", "A bar chart showing rents in Leeds"),
        ("A bar chart showing rents in Leeds with two bars", "A bar chart showing rents in Leeds"),
    ],
)  # fmt: skip
def test_a_graphics_sentence_rests_on_its_text(engine, models, draft, mended):
    assert checker_for(engine, encoded(bar_chart())).mended(draft) == mended


def test_two_doubtful_people_are_not_a_person_and_a_person(engine, models):
    draft = engine.language.draft("A person and a woman in a boat")
    assert draft.with_person(draft.claims[1]) == "Two people in a boat"


@pytest.mark.parametrize(
    ("text", "unwanted", "left"),
    [
        ("A kitchen with a sink, a table and a window", "window", "A kitchen with a sink and a table"),
        ("A man in a hat on the side of a bus", "bus", "A man in a hat"),
        ("A woman in a coat stands between a car and a bus", "bus", "A woman in a coat"),
        ("A brown dog on a sofa with its eyes fixed on a ball", "ball", "A brown dog on a sofa"),
        ("A man holding a knife on a table", "knife", ""),
    ],
)  # fmt: skip
def test_a_sentence_ends_only_where_it_is_whole(engine, models, text, unwanted, left):
    draft = engine.language.draft(text)
    (claim,) = (claim for claim in draft.claims if claim.noun.label == unwanted)
    assert draft.ended_before(claim.name) == left


@pytest.mark.parametrize(
    ("reply", "sentence"),
    [
        ("In this image we can see a boat on the water. It", "A boat on the water"),
        ("A photo of an owl is shown on a branch.", "An owl on a branch"),
        ('A sign that reads "shop.com". The', 'A sign that reads "shop.com"'),
        ("A bench with tools, including a", "A bench with tools"),
        ("A list that goes on and on and", ""),
    ],
)
def test_only_the_first_sentence_of_a_reply_is_taken(reply, sentence):
    assert first_sentence(reply) == sentence


@pytest.mark.parametrize(
    ("text", "on_page", "is_invented"),
    [
        ("This is Sally Ride.", "", True),
        ("This is Sally Ride.", "Sally Ride in 1984", False),
        ("Mira Okafor smiles in a garden.", "A garden", True),
        ("The Eiffel Tower in Paris at night.", "", False),
    ],
)
def test_a_persons_name_must_come_from_the_page(engine, models, text, on_page, is_invented):
    assert Written(on_page).lacks_a_name(engine.language, text) == is_invented


WORDS = 'a an the cat cats purple two and , with of on " Tom 3 its left is - whiskers x=1'.split()


@settings(max_examples=40)
@given(st.lists(st.sampled_from(WORDS), min_size=1, max_size=10).map(" ".join))
def test_mending_any_text_leaves_no_invented_name_and_is_final(cat, draft):
    mended = cat.mended(draft)
    assert "Tom" not in mended
    assert not mended or cat.mended(mended) == mended
