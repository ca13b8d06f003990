"""Keeping, finding and forgetting, through the command line and the library's own classes."""

import json
import os
import pickle
import shutil
import signal
import stat
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline import folders
from cutline.api import with_shared_engine
from cutline.errors import LibraryError, UsageError
from cutline.library import file
from cutline.library.entries import Search
from cutline.library.query import FILTERS, parse_query
from cutline.library.search import Searcher
from cutline.library.selection import Selection
from cutline.library.store import Library
from tests.support import captioned, cutline, encoded, photo, photo_bytes


@pytest.fixture
def library(own_home, models):
    with Library() as opened:
        yield opened


def fill(library, captions):
    for caption in captions:
        library.keep(caption, None, [captioned(caption, None)])


def search(text="", **options):
    return with_shared_engine(Searcher).search(Search(text, **options))


def sources(text="", **options):
    return [hit.source for hit in search(text, **options).hits]


@pytest.fixture
def photos(library):
    for name in ("chelsea.png", "coffee.png", "rocket.jpg", "astronaut.png"):
        source = f"https://{name.partition('.')[0]}.example.org/"
        library.keep(source, None, [captioned("", photo_bytes(name), source)])
    return library


def test_only_what_is_asked_for_is_kept_and_it_is_found_again(own_home, site, models):
    cutline("describe", site / "chelsea.png")
    assert "empty" in cutline("search", "cat").stdout
    assert not folders.library().exists()

    cutline("describe", site / "index.html", site / "chelsea.png", "--no-render", "--remember")
    found = json.loads(cutline("search", "an animal", "--json").stdout)
    assert found["hits"][0]["url"].endswith("chelsea.png")
    assert "a kind of animal" in found["hits"][0]["why"]
    assert found["groups"][0]["hits"][0] == 0
    assert "rocket" in cutline("search", "--like", site / "rocket.jpg").stdout

    entries = [json.loads(line) for line in cutline("export").stdout.splitlines()]
    assert sorted(len(entry["sightings"]) for entry in entries) == [1, 1, 1, 1, 2]
    assert all(entry["thumbnail"] and "siglip" in entry["embedding_model"] for entry in entries)
    assert os.name == "nt" or stat.S_IMODE(folders.library().stat().st_mode) == 0o600

    assert cutline("forget").returncode == 2
    assert cutline("forget", site / "chelsea.png").stdout == "Forgot 2 images.\n"
    assert cutline("forget", "--until", "1d").stdout == "Nothing matches.\n"
    assert cutline("forget", site / "index.html").stdout == "Forgot 4 images.\n"


@pytest.mark.parametrize(
    ("right", "wrong", "query"),
    [
        ("A dog chasing a cat", "A cat chasing a dog", "dog chases cat"),
        ("A dog chasing a cat", "A cat chasing a dog", "a cat being chased by a dog"),
        ("A lorry was hit by a car", "A car was hit by a lorry", "car hits lorry"),
        ("A red car and a white house", "A white car and a red house", "red automobile"),
        ("A book on a box", "A box on a book", "a box under a book"),
    ],
)
def test_which_word_goes_with_which_decides(library, right, wrong, query):
    fill(library, [right, wrong])
    first, *rest = search(query).hits
    assert first.source == right
    assert all(first.score > other.score for other in rest)


def test_pixels_alone_are_found_by_words_kinds_and_filters(photos):
    assert sources("a kitten")[0] == "https://chelsea.example.org/"
    assert sources("espresso")[0] == "https://coffee.example.org/"
    assert sources("object:animal") == ["https://chelsea.example.org/"]
    assert sources("site:rocket.example.org type:photo") == ["https://rocket.example.org/"]
    assert len(sources("site:example.org since:1h")) == 4
    assert sources("until:2020-01-01") == sources("type:chart") == []
    assert sources(image=photo_bytes("rocket.jpg")) == ["https://rocket.example.org/"]


@pytest.mark.parametrize("query", ["xqzt blorf", "asdfghjkl", "the of and", "'; DROP TABLE images; --", "a giraffe", "%"])  # fmt: skip
def test_what_is_not_there_gets_no_hits(photos, query):
    assert sources(query) == []


def test_hits_are_grouped_by_topic(library):
    cats = ["A jaguar, the largest wild cat of the Americas", "A jaguar and a leopard in the zoo"]
    cars = ["A Jaguar sports car on the road", "The new Jaguar sedan, an electric car"]
    fill(library, cats + cars)
    found = search("jaguar")
    groups = {g.label: {found.hits[n].source for n in g.hits} for g in found.groups}
    assert groups == {"cats": set(cats), "cars": set(cars)}


def test_the_best_hit_comes_first_though_it_has_no_topic(library):
    fill(library, ["Striped", "A striped cat and a dog", "A striped cat on a sofa by the window"])
    found = search("striped")
    assert (found.hits[0].source, found.groups[0].hits) == ("Striped", [0])


@pytest.mark.parametrize("text", ["", "cat"])
def test_pages_of_hits_add_up_to_the_total(library, text):
    fill(library, ["A dog", *(f"A cat, number {n}" for n in range(7))])
    fill(library, ["A cat, number 3"])
    pages = [search(text, limit=3, offset=offset) for offset in (0, 3, 6)]
    assert [hit.source for page in pages for hit in page.hits] == sources(text)
    assert {page.total for page in pages} == {len(sources(text))}


def test_a_backdrop_is_no_topic(library):
    fill(
        library,
        ["A zebra under a tree", "A zebra on grass", "A sheep by a tree", "A sheep on grass"],
    )
    assert {group.label for group in search("animal").groups} == {"zebras", "sheep"}


def test_two_screenshots_of_one_picture_are_one_entry(library):
    for name, quality in (("chelsea.png", 92), ("chelsea.png", 88), ("coffee.png", 92)):
        image = captioned("", encoded(photo(name).convert("RGB"), "JPEG", quality=quality))
        image.description.url = "https://cdn.example.org/today.jpg"
        library.keep(f"https://example.org/{quality}", None, [image])
    assert [len(entry.sightings) for entry in library.entries()] == [2, 1]


def test_forgetting_leaves_no_trace_in_the_files(library):
    fill(library, [f"A barn owl, number {n}" for n in range(30)])
    secret = captioned("Zanzibarian heirloom", photo_bytes("coffee.png"))
    library.keep("https://www.secret.example/page", "Xylophonic", [secret])
    library.keep("https://notsecret.example/", None, [captioned("A wren", None)])
    searcher = with_shared_engine(Searcher)
    assert searcher.search(Search("heirloom")).hits

    assert library.forget(Selection(site="secret.example")) == 1
    left = b"".join(path.read_bytes() for path in folders.home().iterdir())
    for trace in (
        b"Zanzibar",
        b"Xylophonic",
        b"www.secret",
        secret.thumbnail[-200:],
        secret.vector[:64],
    ):
        assert trace not in left
    assert not searcher.search(Search("heirloom")).hits
    assert library.count() == 31


WRITER = """
import itertools, pickle, sys
from cutline.library.store import Library
image, library = pickle.load(sys.stdin.buffer), Library().__enter__()
for number in itertools.count():
    print(library.keep(f"page {number}", None, [image])[0], flush=True)
"""


def test_a_killed_writer_loses_nothing_that_it_acknowledged(library):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", WRITER], **pipes) as writer:
        writer.stdin.write(pickle.dumps(captioned("An owl", None)))
        writer.stdin.close()
        acknowledged = [writer.stdout.readline() for _ in range(60)]
        writer.send_signal(getattr(signal, "SIGKILL", signal.SIGTERM))
        acknowledged += writer.stdout.readlines()
    entries = {entry.id: entry for entry in library.entries()}
    assert all(entries[int(line)].sightings for line in acknowledged if line.endswith(b"\n"))


def test_migrations_keep_what_is_there_and_a_newer_format_is_refused(library, monkeypatch):
    fill(library, ["An owl"])
    with monkeypatch.context() as later:
        later.setattr(file, "MIGRATIONS", (*file.MIGRATIONS, "CREATE TABLE more (x)"))
        with Library() as migrated:
            assert migrated.count() == 1
    with pytest.raises(LibraryError, match="newer Cutline"), Library():
        pass


def test_a_damaged_library_is_named_and_left_alone(own_home):
    folders.library().write_bytes(b"not a database" * 100)
    result = cutline("search", "owl")
    assert (result.returncode, "library.sqlite3" in result.stderr) == (1, True)
    assert folders.library().read_bytes() == b"not a database" * 100


def test_with_a_daemon_the_command_line_loads_no_model(daemon, site, tmp_path):
    image = shutil.copy(site / "rocket.jpg", tmp_path)
    program = (
        "import sys; from cutline.cli.main import main; status = main();"
        "sys.exit(status or 'onnxruntime' in sys.modules or 'spacy' in sys.modules)"
    )

    def through_daemon(*arguments):
        return subprocess.check_output([sys.executable, "-c", program, *map(str, arguments)])

    describe = ("describe", site / "index.html", image, "--no-render", "--json")
    alone = cutline(*describe, CUTLINE_HOME=str(tmp_path)).stdout
    assert through_daemon(*describe, "--remember").decode() == alone
    assert b"rocket.jpg" in through_daemon("search", "launch", "--like", image, "--json")
    assert through_daemon("forget", "--all") == b"Forgot 6 images.\n"


words = st.sampled_from(["dog", "é", '"', "“", ":", " ", "3d", "2026-02-30", "0001-01-01", "photo", "\0", "\ud800", *(f" {name}:" for name in FILTERS)])  # fmt: skip


@given(st.lists(words | st.text(max_size=3), max_size=10).map("".join))
def test_any_query_is_parsed_or_refused_with_a_reason(text):
    try:
        query = parse_query(text)
    except UsageError:
        return
    assert parse_query(query.text).text == query.text
    assert all(name in FILTERS and value for name, value in query.filters)
