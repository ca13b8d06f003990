"""The vision stage, with the real models."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter
from skimage.measure import points_in_poly

from cutline.records import Request
from cutline.runtime.dinov2 import GRID
from cutline.vision import colours, outlines, readers
from cutline.vision.classification import type_of
from cutline.vision.cooccurrence import Cooccurrence
from cutline.vision.vocabulary import Vocabulary
from tests.support import encoded, photo, photo_bytes


@pytest.fixture
def read(engine, models):
    return lambda content, *labels: readers.read(engine.analyse(content), Request(labels=labels))


def covers(region, x, y):
    return sum(points_in_poly([(x, y)], ring)[0] for ring in region.outline) % 2 == 1


def test_the_embedding_is_the_one_that_pytorch_gives(engine, models):
    # The first 24 components of transformers' embeddings of this photo and text, times 1,000.
    reference = [-9, 2, -8, -28, 33, -43, 18, 4, 15, -6, -34, -14, 4, 17, 2, 0, 6, 7, -5, 29, 7, -5, -9, -3]  # fmt: skip
    ours = engine.analyse(photo_bytes("chelsea.png")).embedding[:24] * 1000
    assert ours @ reference / np.linalg.norm(ours) / np.linalg.norm(reference) > 0.98
    reference = [-12, 1, -9, 11, 350, -45, -14, 8, 27, 14, -27, 2, 12, 30, -4, 24, -1, -3, 4, -13, 16, -4, -26, 11]  # fmt: skip
    ours = engine.embed_text("A photo of a cat")[:24] * 1000
    assert ours @ reference / np.linalg.norm(ours) / np.linalg.norm(reference) > 0.98


@pytest.mark.parametrize(
    ("name", "label", "inside", "outside"),
    [
        ("chelsea.png", "cat", (0.55, 0.7), None),
        ("motorcycle_left.png", "motorcycle", (0.5, 0.55), (0.1, 0.95)),
        ("camera.png", "person", (0.2, 0.5), (0.85, 0.1)),
    ],
)
def test_the_subject_is_named_and_outlined(read, name, label, inside, outside):
    found = read(photo_bytes(name)).objects
    (subject,) = (region for region in found.regions if region.subject)
    assert subject.label == label
    assert covers(subject, *inside)
    assert outside is None or not covers(subject, *outside)


def test_a_chart_gets_no_objects(engine, read):
    chart = Image.new("RGB", (480, 320), "white")
    draw = ImageDraw.Draw(chart)
    draw.line([(40, 20), (40, 290), (460, 290)], "black", 2)
    for n, height in enumerate([90, 160, 120, 230, 190]):
        draw.rectangle((60 + 80 * n, 290 - height, 115 + 80 * n, 289), "steelblue")
        draw.text((72 + 80 * n, 296), str(2020 + n), "black")
        draw.text((16, 280 - 60 * n), str(10 * n), "black")
    assert (engine.analyse(encoded(chart)).type, read(encoded(chart)).objects) == ("chart", None)


def test_a_page_of_print_is_text(engine, models):
    assert engine.analyse(photo_bytes("page.png")).type == "text"


@pytest.mark.parametrize("colour", ["black", "white", (0, 0, 0, 0)])
def test_a_blank_image_gets_nothing(engine, read, colour):
    reading = read(content := encoded(Image.new("RGBA", (300, 200), colour)))
    assert (engine.analyse(content).type, reading.objects, reading.qualities) == ("blank", None, [])


def test_the_users_labels_come_back_verbatim(read):
    found = read(photo_bytes("chelsea.png"), "Kitty Cat", "submarine", "a bowl of soup").objects
    assert [tag.label.name for tag in found.tags] == ["Kitty Cat"]
    assert all(region.label for region in found.regions)


def test_the_best_of_a_wrong_list_labels_regions_but_is_not_present(read):
    found = read(photo_bytes("chelsea.png"), "submarine", "cathedral").objects
    assert found.tags == []
    assert {region.label for region in found.regions} <= {"submarine", "cathedral"}


@pytest.mark.parametrize(
    ("change", "quality"),
    [
        (lambda image: image.convert("L"), "black and white"),
        (lambda image: image.filter(ImageFilter.GaussianBlur(7)), "blurry"),
        (lambda image: image.point(lambda value: value // 4), "dark"),
    ],
)
def test_qualities_are_told_only_where_they_hold(read, change, quality):
    original = photo("astronaut.png").convert("RGB")
    assert quality not in dict(read(encoded(original)).qualities)
    assert quality in dict(read(encoded(change(original))).qualities)


def test_a_grey_thing_on_white_is_neither_a_graphic_nor_a_black_and_white_photo(engine, read):
    product = Image.new("RGB", (500, 500), "white")
    product.paste(photo("motorcycle_left.png").convert("L").resize((300, 200)), (100, 150))
    assert engine.analyse(encoded(product)).type in ("photo", "illustration")
    assert "black and white" not in dict(read(encoded(product)).qualities)


def test_a_drawing_is_no_photo_for_the_grain_of_its_scan(engine, models):
    grainy = engine.analyse(photo_bytes("chelsea.png")).decoded
    assert type_of(engine.embed_text("an oil painting"), grainy, lambda: False) == "illustration"


def test_a_strip_with_text_is_a_graphic_whatever_it_looks_like_as_a_square(engine, models):
    strip = engine.analyse(encoded(Image.new("RGB", (900, 30), "grey"))).decoded
    pattern = engine.embed_text("an abstract computer-generated pattern")
    assert type_of(pattern, strip, lambda: True) not in ("photo", "illustration")


def test_transparent_pixels_have_no_colour(read):
    sticker = Image.new("RGBA", (200, 200))
    ImageDraw.Draw(sticker).ellipse((70, 70, 130, 130), "#d02020")
    assert [word for word, _ in read(encoded(sticker)).qualities][:1] == ["mostly red"]


@pytest.mark.parametrize(
    ("css", "name"),
    [
        ("saddlebrown", "brown"), ("skyblue", "blue"), ("olivedrab", "green"), ("gold", "yellow"),
        ("darkorange", "orange"), ("pink", "pink"), ("crimson", "red"), ("indigo", "purple"),
        ("wheat", "beige"), ("dimgrey", "grey"), ("snow", "white"), ("#111", "black"),
    ],
)  # fmt: skip
def test_colours_have_their_everyday_names(css, name):
    pixels = np.asarray(Image.new("RGB", (1, 1), css), np.float32)
    assert colours.NAMES[colours.name_pixels(pixels).item()] == name


def test_an_outline_follows_the_edge_and_not_the_grid():
    pixels = np.zeros((outlines.SIDE, outlines.SIDE, 3), np.float32)
    pixels[:, 46:] = 255
    left = np.tile(np.arange(GRID) < GRID // 2, GRID)
    owners = outlines.memberships(np.array([left, ~left], np.float32), pixels).argmax(axis=0)
    (ring,) = outlines.outline(owners, 0)
    assert min(x for x, _ in ring) == 0
    assert 45 <= max(x for x, _ in ring) * outlines.SIDE <= 48


def test_the_pages_words_shift_the_topics_though_they_are_no_labels():
    context = Cooccurrence.shipped()
    assert "arctic" not in {label.name for label in Vocabulary.shipped().labels}
    words = context.positions(["snow", "sand"])
    snow, sand = context.topic_support(words, np.zeros(2, np.float32), ["arctic", "polar"])
    assert snow > 0 > sand


def test_a_neighbour_settles_a_close_call():
    context = Cooccurrence.shipped()
    scores = np.array([[9, 0, 0], [-9, 0, 0]], np.float32)
    words = context.positions(["boat", "water", "road"])
    _, water, road = context.smooth(scores, np.array([[0, 5], [5, 0]], np.float32), words, 0.5)[1]
    assert water > 1.5 * road


def test_every_label_has_a_sense_and_none_tells_what_a_person_is(engine, models):
    said = [label for label in Vocabulary.shipped().labels if label.said]
    assert len(said) > 1900
    assert [x.name for x in said if engine.language.sense(x.sense).is_a("person.n.01")] == [
        "person"
    ]
