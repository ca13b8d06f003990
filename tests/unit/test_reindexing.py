"""A library whose features or vectors something else made is rebuilt from what it holds."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest

from cutline import folders
from cutline.library import indexing
from cutline.library.entries import Search
from cutline.library.indexing import INDEXER, reindex
from cutline.library.search import Searcher
from cutline.library.store import Library
from tests.support import CUTLINE, STORED, captioned, cutline, exported, photo_bytes, wait_until

pytestmark = pytest.mark.usefixtures("own_home", "models")


def change(*statements):
    with closing(sqlite3.connect(folders.library())) as db, db:
        for statement in statements:
            db.execute(statement)


def stale():
    with Library() as library:
        return library.count_stale(INDEXER)


def fill_as_another_model(pages=1):
    with Library() as library:
        for name in ("chelsea.png", "coffee.png", "rocket.jpg"):
            image = captioned("", photo_bytes(name))
            for page in range(pages):
                library.keep(f"{name} {page}", None, [image])
    change(
        "UPDATE sightings SET text_model = 'another', features = x''",
        "UPDATE embeddings SET model = 'another', vector = x'0000'",
        "UPDATE descriptions SET text_vector = x'0000'",
    )


def test_a_library_of_version_0_2_0_is_rebuilt_and_keeps_all_that_it_held():
    shutil.copy(STORED / "0.2.0/library.sqlite3", folders.library())
    before = exported()
    assert stale() == sum(len(entry["sightings"]) for entry in before)
    assert "Re-indexing" in cutline("reindex").stderr
    assert stale() == 0
    for old, new in zip(before, exported(), strict=True):
        if old["embedding_model"]:
            assert new["embedding"] not in (None, old["embedding"])
            old.update(embedding_model=INDEXER.model, embedding=new["embedding"])
        assert new == old
    assert "example.org/owl" in cutline("search", "bird").stdout


def test_a_mismatch_that_version_0_2_0_noted_in_words_becomes_a_field():
    shutil.copy(STORED / "0.2.0/library.sqlite3", folders.library())
    clues = "json('[\"does not seem to match the picture\"]')"
    change(f"""UPDATE descriptions SET json = json_set(json, '$.caption.clues', {clues})
        WHERE sighting = (SELECT max(sighting) FROM descriptions)""")
    captions = [seen["description"]["caption"] for e in exported() for seen in e["sightings"]]
    assert [caption["mismatch"] for caption in captions if caption].count(True) == 1


def test_another_models_vectors_are_made_again_from_the_thumbnails(engine):
    fill_as_another_model()
    found = Searcher(engine).search(Search(image=photo_bytes("rocket.jpg")))
    assert ([hit.source for hit in found.hits], found.stale) == (["rocket.jpg 0"], 0)
    assert {entry["embedding_model"] for entry in exported()} == {INDEXER.model}


def test_a_rebuild_that_is_stopped_goes_on_and_a_search_meanwhile_says_so(engine, monkeypatch):
    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    fill_as_another_model(pages=5)
    searcher, steps = Searcher(engine), []
    with pytest.raises(KeyboardInterrupt):
        reindex(engine, 100, stop)
    left = stale()
    assert 0 < left < 15
    with monkeypatch.context() as hurried:
        hurried.setattr("cutline.library.search._REINDEXING_SECONDS", -1)
        assert searcher.search(Search("a cat")).stale == left
    assert reindex(engine, 100, lambda *step: steps.append(step)) == 0
    assert steps[0] == (0, left)
    assert searcher.search(Search("a launch pad")).hits[0].source.startswith("rocket.jpg")


def test_a_newer_version_of_the_features_makes_all_stale(engine, monkeypatch):
    with Library() as library:
        library.keep("page", None, [captioned("An owl", None)])
    assert reindex(engine, -1) == 0
    monkeypatch.setattr(indexing, "INDEXER", INDEXER._replace(features_version=99))
    assert (reindex(engine, -1), reindex(engine, 100)) == (1, 0)


def test_the_daemon_rebuilds_unasked():
    fill_as_another_model(pages=5)
    with subprocess.Popen([*CUTLINE, "serve", "--port", "0"]) as daemon:
        try:
            wait_until(lambda: stale() == 0)
            hits = json.loads(cutline("search", "a cat", "--json").stdout)["hits"]
            assert hits[0]["source"].startswith("chelsea.png")
        finally:
            daemon.terminate()
