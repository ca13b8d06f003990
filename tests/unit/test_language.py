import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.language.inflection import plural, with_article
from cutline.runtime.wordnet import WordNet
from cutline.vision.vocabulary import Vocabulary


@pytest.fixture(scope="module")
def english(engine, models):
    return engine.language


def read(english, text):
    return english.parse([text])[0]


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
        ("the mane of a horse", ("mane", "of", "horse")),
        ("a statue of a horse", ("statue", "of", "horse")),
        ("a horse's mane", ("horse", "have", "mane")),
        ("A hill covered by trees", ("trees", "cover", "hill")),
        ("A great horned owl on a branch", ("great horned owl", "on", "branch")),
    ],
)
def test_relations_keep_their_direction(english, text, relation):
    parse = read(english, text)
    labels = [noun.label.lower() for noun in parse.nouns]
    assert [(labels[x.subject], x.predicate, labels[x.object]) for x in parse.links] == [relation]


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
def test_phrases_stay_whole_and_only_things_are_kept(english, text, labels):
    assert [noun.label for noun in read(english, text).nouns] == labels


def test_attributes_and_counts_stay_with_their_noun(english):
    nouns = read(english, "Two brown dogs on a wooden bench").nouns
    assert [(n.label, n.count, n.attributes) for n in nouns] == [
        ("dogs", 2, ("brown",)),
        ("bench", None, ("wooden",)),
    ]


def test_each_noun_has_its_facet(english):
    text = "Angela Merkel talks about inflation at a wedding in Berlin in 2010, beside a panther."
    facets = {noun.label: noun.facet for noun in read(english, text).nouns}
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
def test_the_sentence_chooses_the_sense(english, text, kind):
    assert read(english, text).nouns[0].senses[0].is_a(kind)


def test_the_subject_is_likelier_shown_than_the_background(english):
    panther, case, king = read(
        english, "Stuffed panther in a glass cabinet. It was given by a king."
    ).nouns
    assert panther.shown > case.shown > king.shown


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
def test_other_languages_are_told_apart(english, text, is_english):
    assert english.understands(text) == is_english


WORDS = "the a no two red dog dogs Berlin 1910 of on by 's and , . is has hit chasing view top it ( é 🙂".split()


@given(st.lists(st.sampled_from(WORDS), max_size=14).map(" ".join))
def test_any_words_can_be_read(english, text):
    parse, unparsed = english.parse([text, text])
    assert all(noun.label for noun in unparsed.nouns)
    assert all(0 <= noun.shown <= 1 and noun.lemma for noun in parse.nouns)
    places = set(range(len(parse.nouns)))
    assert all({link.subject, link.object} <= places and link.predicate for link in parse.links)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Pastor Matt Engle", "Matt Engle"),
        ("Mayor Bill Green", "Bill Green"),
        ("Woman Riding Horse", None),
    ],
)
def test_a_name_after_a_title_is_no_headline(english, text, name):
    (parse,) = english.parse([text])
    assert next((n.label for n in parse.nouns if n.name_kind), None) == name


@pytest.mark.parametrize(
    ("one", "several"),
    [
        ("a kitten", "kittens"), ("a zebra", "zebras"), ("a cobra", "cobras"), ("a bus", "buses"),
        ("a school bus", "school buses"), ("a woman", "women"), ("an ibis", "ibises"),
        ("a person", "people"), ("an SUV", "SUVs"), ("a unicycle", "unicycles"),
        ("an umbrella", "umbrellas"), ("a knife", "knives"), ("a blouse", "blouses"),
    ],
)  # fmt: skip
def test_plurals_and_articles(one, several):
    noun = one.partition(" ")[2]
    assert (with_article(noun), with_article(several)) == (one, several)
    assert with_article(noun, 2) == with_article(several, 2) == f"two {several}"


def test_wordnet_takes_the_plural_of_each_label_for_that_label(engine, models):
    labels = (label for label in Vocabulary.shipped().labels if label.said)
    nouns = {label.name.lower().split()[-1] for label in labels if label.kind == "thing"}
    lemmas = engine.store.open(WordNet).lemmas
    known = [noun for noun in nouns if lemmas(noun, "n") == [noun]]
    assert len(known) > 1000
    unknown = {plural(noun) for noun in known if noun not in lemmas(plural(noun), "n")}
    assert unknown == {"people", "axes", "syringes"}  # Right, but WordNet has them for other words.
