"""Resolving, scoring and selecting, on made-up evidence. No model is loaded."""

import copy
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import folders
from cutline.fusion.evidence import ImageEvidence, NounMention, Pixels, SeenTag
from cutline.fusion.fuse import fuse
from cutline.fusion.score import CLUES
from cutline.language.parse import Link, Noun, Parse, Sense
from cutline.records import Caption, DetectedObject, Region
from cutline.vision.detection import Detections
from cutline.vision.readers.objects import Match
from cutline.vision.tagging import Tag
from cutline.vision.vocabulary import Label
from tests.support import bare_description

WEIGHTS = folders.weights("term-weights", dict[str, float])
PARENTS = {
    "cat": "animal", "tabby": "cat", "bird": "animal", "heron": "bird",
    "nurse": "person", "man": "person",
}  # fmt: skip
CAPTION = Caption("A caption", None, 1, [])


def sense(word):
    above = sense(PARENTS[word]).ancestors if word in PARENTS else {f"top {n}" for n in range(6)}
    return Sense(f"{word}.n.01", frozenset({f"{word}.n.01", *above}))


def noun(word, **fields):
    return Noun(word, word.lower(), "object", (sense(word),), **fields)


def said(word, source="caption", presence=None, salience=1, **fields):
    match = None if presence is None else Match(presence)
    return NounMention(noun(word, **fields), source, salience, was_sought=True, match=match)


def named(name):
    return NounMention(Noun(name, name.lower(), "object", name_kind="PERSON"), "caption")


def seen(word, confidence=0.9, boxes=None, kind="thing", prominence=0.0):
    tag = Tag(Label(word, f"{word}.n.01", kind), confidence, prominence)
    return SeenTag(tag, sense(word), boxes)


def boxes(label, *lefts, is_counted=True):
    found = tuple(DetectedObject(label, 0.8, (left, 0.2, 0.2, 0.6)) for left in lefts)
    return Detections(found, found, len(found) if is_counted else None, len(found) > 1)


def photo(*tags, regions=(), **fields):
    parts = tuple(Region(label, 0.9, n == 0, [], []) for n, label in enumerate(regions))
    return Pixels("photo", True, tags=tags, regions=parts, areas=(0.3,) * len(parts), **fields)


def fused(*mentions, pixels=None, **fields):
    evidence = ImageEvidence(CAPTION, True, mentions, pixels=pixels, **fields)
    return fuse(bare_description(), evidence, WEIGHTS)[0]


def sources(terms):
    return {term.label: " ".join(term.evidence) for term in terms}


def relations(description):
    return {(r.subject, r.predicate, r.object): r.evidence for r in description.facets.relation}


def test_every_clue_has_a_fitted_weight():
    assert set(WEIGHTS) == {"bias", *CLUES.reasons}


def test_words_for_one_thing_and_its_tag_are_one_term_that_names_the_region():
    image = fused(said("tabby"), said("cat", "alt"), pixels=photo(seen("cat"), regions=["cat"]))
    assert sources(image.facets.object) == {"tabby": "caption alt pixels"}
    assert (image.regions[0].label, image.facets.object[0].regions) == ("tabby", [0])


def test_two_kinds_in_one_text_stay_two():
    assert list(sources(fused(said("tabby"), said("cat")).facets.object)) == ["tabby", "cat"]


def test_a_tag_does_not_confirm_a_kind_that_the_pixels_rule_out():
    image = fused(said("heron", presence=0.001), pixels=photo(seen("bird")))
    assert sources(image.facets.object) == {"bird": "pixels"}


@pytest.mark.parametrize(
    ("source", "presence", "expected"),
    [
        ("caption", 0.4, {"cat": "caption pixels"}),
        ("caption", 0.1, {"cat": "caption"}),
        ("context", 0.4, {}),
        ("context", 0.7, {"cat": "context pixels"}),
        ("filename", 0.1, {}),
    ],
)
def test_the_further_a_word_is_from_the_author_the_more_the_pixels_must_show(
    source, presence, expected
):
    assert sources(fused(said("cat", source, presence), pixels=photo()).facets.object) == expected


def test_a_file_name_counts_only_without_pixels_and_better_words():
    assert sources(fused(said("fox", "filename")).facets.object) == {"fox": "filename"}
    assert "fox" not in sources(fused(said("cat"), said("fox", "filename")).facets.object)


def test_a_word_on_a_sign_is_a_topic_and_no_thing():
    facets = fused(NounMention(noun("cat"), "ocr"), pixels=photo()).facets
    assert (facets.object, sources(facets.abstract)) == ([], {"cat": "ocr"})


def test_what_the_caption_of_a_chart_names_is_its_topic():
    image = fused(said("cat"), pixels=Pixels("chart"))
    assert (image.facets.object, sources(image.facets.abstract)) == ([], {"cat": "caption"})
    assert image.caption.correspondence == "whole"


def test_the_subject_comes_before_the_background():
    tags = seen("grass", 0.99, kind="stuff"), seen("cat", 0.85, prominence=0.8)
    image = fused(pixels=photo(*tags, regions=["cat", "grass"]))
    assert list(sources(image.facets.object)) == ["cat", "grass"]


@pytest.mark.parametrize(("similarity", "mismatch"), [(-0.02, True), (0.08, False), (None, False)])
def test_a_mismatch_is_a_field(similarity, mismatch):
    caption = fused(said("train"), pixels=photo(caption_similarity=similarity)).caption
    assert (caption.mismatch, caption.clues) == (mismatch, [])


def test_boxes_count_unless_the_author_has():
    pixels = photo(seen("cat", boxes=boxes("cat", 0.1, 0.5)))
    (term,) = fused(pixels=pixels).facets.object
    assert (term.count, term.objects) == (2, [0, 1])
    assert fused(said("cat", count=3), pixels=pixels).facets.object[0].count == 3


def test_a_count_of_people_is_no_count_of_nurses():
    pixels = photo(seen("person"), shows_people=True, people=boxes("person", 0.1, 0.5))
    anyone, nurse = fused(pixels=pixels), fused(said("nurse"), pixels=pixels)
    assert [(t.label, t.count) for t in anyone.facets.object] == [("people", 2)]
    assert [(t.label, t.count) for t in nurse.facets.object] == [("nurse", None)]
    assert {thing.label for thing in anyone.objects + nurse.objects} == {"person"}


def test_names_go_to_a_row_of_as_many_boxes():
    pixels = photo(seen("person"), shows_people=True, people=boxes("person", 0.6, 0.1))
    image = fused(named("Ann"), named("Bo"), pixels=pixels, names_from_left=("Ann", "Bo"))
    assert {thing.label: thing.box[0] for thing in image.objects} == {"Ann": 0.1, "Bo": 0.6}
    assert relations(image) == {("Ann", "left of", "Bo"): ["pixels"]}
    too_many = fused(pixels=pixels, names_from_left=("Ann", "Bo", "Cy"))
    assert {thing.label for thing in too_many.objects} == {"person"}


def test_regions_confirm_a_stated_relation():
    pixels = photo(seen("cat"), seen("bed"), regions=["cat", "bed"], contacts=((0, "on", 1),))
    image = fused(said("cat"), said("bed"), pixels=pixels, links=(Link(0, "lie on", 1),))
    assert relations(image) == {("cat", "lie on", "bed"): ["caption", "pixels"]}


def test_what_the_sentence_says_replaces_where_the_boxes_lie():
    pixels = photo(seen("tabby", boxes=boxes("tabby", 0.1)), seen("bird", boxes=boxes("bird", 0.6)))
    assert list(relations(fused(pixels=pixels))) == [("tabby", "left of", "bird")]
    sentence = Parse((noun("cat"), noun("bird")), (Link(0, "watch", 1, True),))
    assert list(relations(fused(pixels=pixels, sentence=sentence))) == [("tabby", "watch", "bird")]


WORDS = st.sampled_from([*PARENTS, "person", "animal", "bed"])
CHANCES = st.floats(0, 1)
SOURCES = st.sampled_from(["caption", "alt", "mention", "link", "filename", "context", "title", "ocr"])  # fmt: skip


@st.composite
def evidence(draw):
    mentions = draw(st.lists(st.builds(said, WORDS, SOURCES, st.none() | CHANCES, CHANCES), max_size=6))  # fmt: skip
    labels = draw(st.lists(WORDS, unique=True, max_size=4))
    tags = [seen(word, 0.9, boxes(word, *draw(st.lists(CHANCES, max_size=3)))) for word in labels]
    pixels = photo(*tags, regions=[*labels, None], people=boxes("person", 0.1, 0.5))
    places = st.sampled_from(range(len(mentions)))
    links = draw(st.lists(st.builds(Link, places, st.just("on"), places), max_size=3)) if mentions else []  # fmt: skip
    given = ImageEvidence(CAPTION, True, tuple(mentions), tuple(links))
    return draw(st.sampled_from([given, replace(given, pixels=pixels)]))


@given(evidence())
def test_any_evidence_is_left_as_it_was_and_gives_a_consistent_record(given):
    before = copy.deepcopy(given)
    image, _ = fuse(bare_description(), given, WEIGHTS)
    assert given == before
    terms = image.facets.object + image.facets.scene + image.facets.abstract
    assert all(0 <= term.weight <= 1 and term.evidence for term in terms)
    assert all(n < len(image.regions) for term in terms for n in term.regions)
    assert sorted(n for term in terms for n in term.objects) == [*range(len(image.objects))]
    labels = {term.label for term in terms}
    assert all({r.subject, r.object} <= labels for r in image.facets.relation)
    assert given.pixels or not any("pixels" in term.evidence for term in terms)
