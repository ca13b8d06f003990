import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.language.reader import Topic
from cutline.pipeline import describer


@pytest.fixture(scope="module")
def reader(models):
    return describer().reader


def read(reader, text):
    return reader.read([text], Topic())[0]


@pytest.mark.parametrize(
    ("text", "relation"),
    [
        ("President greeting dignitaries", ("president", "greet", "dignitaries")),
        ("President Greeting Dignitaries", ("president", "greet", "dignitaries")),
        ("Car hits lorry", ("car", "hit", "lorry")),
        ("CAR HITS LORRY", ("car", "hit", "lorry")),
        ("Lorry hit by car", ("car", "hit", "lorry")),
        ("bird on house", ("bird", "on", "house")),
        ("A cat is sitting on the mat.", ("cat", "sit on", "mat")),
        ("Workers loading bins", ("workers", "load", "bins")),
        ("The photo shows a dog chasing a cat.", ("dog", "chase", "cat")),
        ("a sign on the side of a school bus", ("sign", "on side of", "school bus")),
        ("the mane of a horse", ("horse", "have", "mane")),
        ("A great horned owl on a branch", ("great horned owl", "on", "branch")),
    ],
)
def test_relations_keep_their_direction(reader, text, relation):
    links = read(reader, text).links
    assert [(x.subject.label.lower(), x.predicate, x.object.label) for x in links] == [relation]


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("A fountain pen beside a bird house", ["fountain pen", "bird house"]),
        ("An empty street with no cars", ["street"]),
        ("A street without cars or buses", ["street"]),
        ("Figure 2: View of a herd of cows", ["cows"]),
        ("Astronaut Eileen Collins in a garden", ["Eileen Collins", "garden"]),
    ],
)
def test_phrases_stay_whole_and_only_things_are_kept(reader, text, labels):
    assert [noun.phrase.label for noun in read(reader, text).nouns] == labels


def test_attributes_and_counts_stay_with_their_noun(reader):
    nouns = read(reader, "Two brown dogs on a wooden bench").nouns
    assert [(n.phrase.label, n.phrase.count, n.phrase.attributes) for n in nouns] == [
        ("dogs", 2, ["brown"]),
        ("bench", None, ["wooden"]),
    ]


def test_each_noun_has_its_facet(reader):
    text = "Angela Merkel talks about inflation at a wedding in Berlin in 2010, beside a panther."
    facets = {noun.phrase.label: noun.facet for noun in read(reader, text).nouns}
    assert facets == {
        "Angela Merkel": "object", "inflation": "abstract", "wedding": "scene",
        "Berlin": "scene", "2010": "abstract", "panther": "object",
    }  # fmt: skip


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("A crane wading in a marsh with other birds", "bird.n.01"),
        ("A crane lifting heavy objects onto a ship", "device.n.01"),
        ("A mouse and a keyboard attached to a computer", "device.n.01"),
    ],
)
def test_the_sentence_chooses_the_sense(reader, text, kind):
    assert reader.lexicon.is_kind_of(read(reader, text).nouns[0].senses[0], kind)


def test_the_subject_is_likelier_shown_than_the_background(reader):
    panther, case, king = read(
        reader, "Stuffed panther in a glass cabinet. It was given by a king."
    ).nouns
    assert panther.phrase.shown > case.phrase.shown > king.phrase.shown


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        ("Boats in the harbour", True),
        ("Angela Merkel", True),
        ("Die Karte zeigt die Ausbreitung der giftigen Rauchwolke.", False),
        ("Un chat dort sur le canapé", False),
        ("朝の港に並ぶ漁船", False),
    ],
)
def test_other_languages_are_told_apart(reader, text, is_english):
    assert reader.is_english(text) == is_english


WORDS = [
    "the",
    "a",
    "no",
    "two",
    "red",
    "dog",
    "dogs",
    "Berlin",
    "1910",
    "of",
    "on",
    "by",
    "'s",
    "and",
    ",",
    ".",
    "is",
    "has",
    "hit",
    "chasing",
    "view",
    "top",
    "it",
    "(",
    "é",
    "🙂",
]


@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
def test_any_words_can_be_read(reader, text):
    reading, unparsed = reader.read([text, text], Topic())
    assert all(noun.phrase.label for noun in unparsed.nouns)
    phrases = {noun.phrase for noun in reading.nouns}
    assert all(0 <= phrase.shown <= 1 for phrase in phrases)
    assert all({link.subject, link.object} <= phrases and link.predicate for link in reading.links)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Pastor Matt Engle", "Matt Engle"),
        ("Mayor Bill Green", "Bill Green"),
        ("Woman Riding Horse", None),
    ],
)
def test_a_name_after_a_title_is_no_headline(models, text, name):
    (reading,) = describer().reader.read([text], Topic())
    assert next((n.phrase.label for n in reading.nouns if n.phrase.name_kind), None) == name
