"""The library loses nothing that it was given, and `forget` leaves nothing of what it was told."""

import gc
import json
import shutil
import subprocess
import sys

import msgspec
import pytest
from msgspec.structs import replace

from cutline import folders
from cutline.api import describe_open_page
from cutline.library import store
from cutline.library.entries import Search
from cutline.library.selection import Selection
from cutline.library.store import Library
from cutline.page.markup import read_html
from cutline.records import Request, Update
from cutline.server import client
from cutline.server.library import LibraryService
from cutline.sources.page import OpenPage
from tests.archives import CAT, article, records
from tests.support import (
    CUTLINE,
    PROSE,
    STORED,
    captioned,
    cutline,
    exported,
    holds,
    json_lines,
    kept_pages,
    statement,
    wait_until,
)

pytestmark = pytest.mark.usefixtures("own_home", "models")


def keep(*pages, content=None, url=""):
    with Library() as library:
        for page in pages:
            image = captioned("An owl", content, page)
            image.description.url = url
            library.keep(page, None, [image])


@pytest.mark.parametrize("other", [("Account 9902", "12.00"), ("Account 4471", "310.26")])
def test_two_statements_at_one_address_stay_apart(other):
    address = "https://bank.test/statement.png"
    keep("https://bank.test/may", content=statement("Account 4471", "310.25"), url=address)
    before = exported()
    keep("https://bank.test/june", content=statement(*other), url=address)
    assert len(exported()) == 2
    cutline("forget", "https://bank.test/june")
    assert exported() == before


def test_a_library_of_version_0_2_0_opens_whole_and_gives_up_pixels_that_it_mixed_up():
    shutil.copy(STORED / "0.2.0/library.sqlite3", folders.library())
    assert holds(exported(), json_lines((STORED / "0.2.0/export.jsonl").read_text("utf-8")))
    assert "example.org/owl" in cutline("search", "owl").stdout
    cutline("forget", "https://bank.test/june")
    may, _ = exported()
    assert (may["sightings"][0]["title"], may["thumbnail"], may["embedding"]) == ("May", None, None)


PAGES = [
    "https://www.gov.test/",
    "https://tax.gov.test/a%20b/#top",
    "https://app.test/#/inbox",
    "https://app.test/#/sent",
    "https://bücher.test/a?page=2",
]


@pytest.mark.parametrize(
    ("arguments", "gone"),
    [
        (["https://www.gov.test"], [0]),
        (["http://me:secret@GOV.test:80/#news"], [0]),
        (["https://tax.gov.test/a b"], [1]),
        (["tax.gov.test/a%20b"], [1]),
        (["https://app.test"], [2, 3]),
        (["https://app.test/#/sent"], [3]),
        (["https://xn--bcher-kva.test/a/?page=2"], [4]),
        (["https://bücher.test/a"], []),
        (["*.gov.test"], [0, 1]),
        (["--site", "*.gov.test"], [0, 1]),
        (["--site", "www.gov.test"], [0]),
        (["--site", "app.test", "--site", "bücher.test"], [2, 3, 4]),
        (["--site", "ov.test"], []),
    ],
    ids=str,
)
def test_an_address_or_a_site_is_known_however_it_is_written(arguments, gone):
    keep(*PAGES)
    assert cutline("forget", *arguments).returncode == 0
    assert kept_pages() == sorted(page for n, page in enumerate(PAGES) if n not in gone)


def test_what_describe_takes_forget_takes(tmp_path):
    for name in ("trip/day 1/p.html", "trip 2/p.html"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_bytes(article("An owl"))
    (tmp_path / "trip/a.warc").write_bytes(records(1)[0])
    (tmp_path / "b.warc").write_bytes(records(2)[1])
    cutline("describe", tmp_path, "--no-render", "--remember")
    (tmp_path / "link").symlink_to("trip")
    assert cutline("forget", tmp_path / "b.warc").stdout == "Forgot 1 image.\n"
    assert cutline("forget", tmp_path / "link").stdout == "Forgot 2 images.\n"
    assert kept_pages() == [str(tmp_path / "trip 2/p.html")]
    shutil.rmtree(tmp_path / "trip 2")
    assert cutline("forget", tmp_path / "trip 2").stdout == "Forgot 1 image.\n"
    assert "use --site" in cutline("forget", "example.org").stderr


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
def test_forgetting_all_needs_no_room_on_the_disk():
    keep(*PAGES, content=CAT)
    command = ["prlimit", "--fsize=0", *CUTLINE, "forget", "--all"]
    assert subprocess.check_output(command) == b"Forgot 5 images.\n"
    assert list(folders.home().glob("library*")) == []


def test_a_lighter_description_takes_nothing_from_a_deeper_one(tmp_path):
    def remember(caption, *options):
        (tmp_path / "p.html").write_bytes(article(caption, "cat.png"))
        cutline("describe", tmp_path / "p.html", "--no-render", "--remember", *options)
        ((sighting,),) = (entry["sightings"] for entry in exported())
        return sighting

    (tmp_path / "cat.png").write_bytes(CAT)
    deep, again = remember("At home", "--depth", "full"), remember("At home")
    assert deep["description"]["sentence"]
    assert (again["description"], again["seen"] > deep["seen"]) == (deep["description"], True)
    edited = remember("In the garden")["description"]
    assert edited["caption"]["text"] == "In the garden"
    assert edited["sentence"] == deep["description"]["sentence"]
    assert "p.html" in cutline("search", "garden").stdout


def test_a_picture_without_pixels_outlives_another_that_takes_its_place():
    keep("https://news.test/", url="https://news.test/monday.jpg")
    keep("https://news.test/", content=CAT, url="https://news.test/tuesday.jpg")
    assert len(exported()) == 2


def test_a_daemon_follows_a_library_that_is_deleted_under_it(site):
    def found():
        return [hit["url"].rpartition("/")[2] for hit in json.loads(cutline("search", "type:photo", "--json").stdout)["hits"]]  # fmt: skip

    with subprocess.Popen([*CUTLINE, "serve", "--port", "0"]) as daemon:
        try:
            wait_until(client.running_port)
            cutline("describe", site / "chelsea.png", "--remember")
            assert "chelsea" in cutline("search", "cat").stdout
            folders.library().unlink()
            assert cutline("describe", site / "rocket.jpg", "--remember").returncode == 0
            assert kept_pages() == [str(site / "rocket.jpg")]
            assert found() == ["rocket.jpg"]
            assert "rocket" in cutline("search", "rocket").stdout
        finally:
            daemon.terminate()


def test_a_search_gives_the_conditions_that_spare_what_it_did_not_show(engine):
    keep("https://a.test/", "https://b.test/", content=CAT)
    found = LibraryService(engine).search(Search("site:a.test since:1h"))
    selection = msgspec.convert({**found.scope, "image": found.hits[0].id}, Selection)
    assert (store.forget(selection), kept_pages()) == (1, ["https://b.test/"])
    assert store.forget(replace(selection, site=None)) == 1


def texts_in_memory():
    """Containers of plain values are not tracked by the collector, so all are walked."""
    gc.collect()
    seen, waiting = set(), gc.get_objects()
    while waiting:
        if id(thing := waiting.pop()) not in seen:
            seen.add(id(thing))
            waiting += gc.get_referents(thing)
            if isinstance(thing, dict):
                waiting += dict.keys(thing)
            elif isinstance(thing, str | bytes):
                yield thing if isinstance(thing, str) else thing.decode("latin-1")


def test_after_forgetting_no_word_of_a_page_is_left_in_memory(engine):
    def held():
        return [text for text in texts_in_memory() if word in text and text is not word]

    def read():
        html = (
            f"<html lang=en><title>{word} news</title>{PROSE}<p class={word}x>The {word} came to the town. {PROSE * 3}"
            f"<figure><img src={word}.png alt='the {word}'><figcaption>A big {word} hit a lorry on the road</figcaption></figure>"
        )
        page = OpenPage(read_html(html, f"https://{word}.test/"), lambda *_: CAT)
        deep = Request("full", ask=f"Is it a {word}?")
        record = describe_open_page(engine, page.snapshot.url, page, deep)
        describe_open_page(engine, "", page, Request(labels=(f"a {word}", "cat")))
        service.keep(record, Update(0, record.images[0], True), CAT)
        assert service.search(Search(f"a {word} site:{word}.test")).hits

    word, service = "".join(reversed("kcowrebbajz")), LibraryService(engine)
    read()
    assert held()
    service.forget(Selection(site=word + ".test"))
    assert held() == []
