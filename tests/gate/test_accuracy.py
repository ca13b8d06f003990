"""Floors of accuracy, on material that is the project's own or comes with scikit-image.

The labels are model-written. Each floor is a little under what Cutline reaches, so that a real loss
fails and another processor's rounding does not. The figures to quote are those of `tests/benchmarks`.
"""

from collections import Counter
from pathlib import Path

from PIL import ImageOps

from cutline.library.entries import Search
from cutline.library.search import Searcher
from cutline.library.store import Library
from cutline.page.figures import Figures
from models import generated_pages
from models.labelled_pages import RIGHT, agreement, read_collection
from models.samples import captioned, described
from tests.benchmarks.labels import count_tags, f1
from tests.support import encoded, photo, photo_bytes

# What must be named in each photo, and what else may be.
SHOWN = {
    "astronaut.png": ("person, spacesuit", "flag, helmet, rocket, space shuttle"),
    "brick.png": ("brick wall", "wall, pavement, brick"),
    "camera.png": ("person, tripod, camera, grass, sky", "building, coat, field"),
    "chelsea.png": ("cat", "tabby cat"),
    "coffee.png": ("cup, spoon, table", "coffee, saucer, drink, plate, tableware"),
    "coins.png": ("coin", ""),
    "grass.png": ("grass", "hay"),
    "gravel.png": ("gravel", "rock, ground"),
    "motorcycle_left.png": ("motorcycle, garage", "floor, bench, shelf, box, bicycle, workshop"),
    "rocket.jpg": ("rocket, sky", "tower, launch pad"),
}
# For each photo, the page's caption and what someone might later search for.
SOUGHT = {
    "astronaut.png": ("Before the mission", "woman in a spacesuit", "an astronaut with a flag"),
    "brick.png": ("Sample 12", "bricks", "a brick wall"),
    "camera.png": ("On the campus lawn", "a photographer", "man filming with a tripod"),
    "chelsea.png": ("Chelsea at home", "an animal", "tabby with green eyes", "Chelsea"),
    "coffee.png": ("First of the day", "espresso", "a cup on a saucer"),
    "coins.png": ("Finds from Pompeii", "old money", "rows of coins", "Pompeii"),
    "gravel.png": ("Sample 3", "small stones", "gravel"),
    "hubble_deep_field.jpg": ("A long exposure", "galaxies", "stars in space"),
    "motorcycle_left.png": ("Ready to collect", "a red motorbike", "a vehicle in a garage"),
    "page.png": ("From the manual", "segmentation", "a page of text"),
    "rocket.jpg": ("Friday's attempt", "a launch pad", "rocket at night"),
}


def test_captions_of_generated_pages_that_the_weights_have_not_seen(tmp_path):
    folder = generated_pages.write_collection(tmp_path / "pages", seeds=range(1000, 1030))
    counts = Counter()
    for page in read_collection(folder, render=True):
        figures = Figures(page.snapshot).all
        for number, label in page.labels.items():
            caption = figures[number].caption
            is_right = bool(caption) and agreement(caption.text, caption.credit, label) >= RIGHT
            counts.update(right=int(is_right), found=bool(caption), true=bool(label.caption))
    assert counts["true"] > 40
    assert f1(counts) >= 0.96


def test_tags_of_photos_as_they_are_mirrored_and_small(engine, models):
    counts = Counter()
    for name, lists in SHOWN.items():
        needed, allowed = (set(labels.split(", ")) for labels in lists)
        image = photo(name).convert("RGB")
        for variant in (image, ImageOps.mirror(image), ImageOps.contain(image, (240, 240))):
            facets = described(engine, "", encoded(variant)).facets
            found = {term.label for term in facets.object + facets.scene}
            count_tags(found - allowed, needed, counts)
    assert f1(counts) >= 0.62
    assert counts["right"] / counts["found"] >= 0.62


def test_relations_of_captions(engine, models):
    counts = Counter()
    for line in Path(__file__).with_name("relations.tsv").read_text("utf-8").splitlines()[1:]:
        caption, *truth = line.split("\t")
        relations = described(engine, caption).facets.relation
        found = {f"{r.subject}|{r.predicate}|{r.object}".lower() for r in relations}
        count_tags(found, set(truth), counts)
    assert f1(counts) >= 0.86


def test_search_puts_the_right_photo_first(own_home, engine, models):
    with Library() as library:
        for name, (caption, *_) in SOUGHT.items():
            library.keep(name, None, [captioned(engine, caption, photo_bytes(name))])
        searcher = Searcher(engine)
        right = [
            [hit.source for hit in searcher.search(Search(query, 1)).hits] == [name]
            for name, (_, *queries) in SOUGHT.items()
            for query in queries
        ]
    assert sum(right) / len(right) >= 0.9
