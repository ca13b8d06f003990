"""`--resume` does the work that is asked for, once."""

import json
import os
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.bulk.jobs import Work, describe_in_turn
from cutline.bulk.journal import Journal
from cutline.engine import Engine
from cutline.records import Request
from cutline.sources.listing import sources_in
from tests.archives import CAT, article, records
from tests.support import STORED, cutline, kept_pages, photo_bytes

QUICK = ["--depth", "captions", "--no-render"]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    (tmp_path / "pages").mkdir()
    for name in ("a", "b"):
        (tmp_path / "pages" / f"{name}.html").write_bytes(article(f"Owl {name}", "cat.data"))
    (tmp_path / "pages" / "cat.data").write_bytes(CAT)
    (tmp_path / "labels.txt").write_text("kitten\nsofa")
    (tmp_path / "a.warc").write_bytes(b"".join(records(2)))
    monkeypatch.chdir(tmp_path)
    return tmp_path


def resume(*arguments):
    return cutline("describe", *arguments, "--resume", "out.jsonl")


def images(folder):
    return [json.loads(line)["images"][0] for line in (folder / "out.jsonl").read_bytes().splitlines()]  # fmt: skip


def test_a_folder_by_any_path_is_written_once(folder):
    (folder / "link").symlink_to("pages")
    for paths in (["pages", "pages/a.html"], [folder / "pages"], ["link", "./pages/../pages/"]):
        assert resume(*paths, *QUICK).returncode == 0
    assert len(images(folder)) == 2


def test_a_changed_page_or_image_is_read_again_and_a_touched_one_adds_nothing(folder):
    resume("pages", *QUICK)
    (folder / "pages/a.html").write_bytes(article("A heron", "cat.data"))
    os.utime(folder / "pages/b.html", (1, 1))
    resume("pages", *QUICK)
    assert [i["caption"]["text"] for i in images(folder)] == ["Owl a", "Owl b", "A heron"]
    (folder / "pages/cat.data").write_bytes(photo_bytes("rocket.jpg"))
    resume("pages", *QUICK)
    assert [i["sha256"] == images(folder)[0]["sha256"] for i in images(folder)[2:]] == [True, False, False]  # fmt: skip


@pytest.mark.parametrize(
    ("more", "named"),
    [
        (["--no-render", "--labels", "labels.txt"], "--labels"),
        (["--no-render", "--ask", "Who?"], "another depth"),
        ([], "--no-render"),
    ],
)
def test_another_request_is_refused_and_changes_nothing(folder, more, named):
    resume("pages", *QUICK)
    before = [(folder / name).read_bytes() for name in ("out.jsonl", "out.jsonl.resume")]
    result = resume("pages", "--depth", "captions", *more)
    assert (result.returncode, named in result.stderr) == (2, True)
    assert before == [(folder / name).read_bytes() for name in ("out.jsonl", "out.jsonl.resume")]
    (folder / "out.jsonl").unlink()
    assert resume("pages", *QUICK, "--labels", "labels.txt").returncode == 0


def test_another_question_is_refused(folder, models):
    resume("pages/cat.data", "--ask", "What animal is this?")
    assert "another --ask" in resume("pages/cat.data", "--ask", "What colour is it?").stderr


def test_adding_remember_keeps_the_pages_that_were_done(folder, own_home, models):
    resume("pages", "--no-render")
    assert resume("pages", "--no-render", "--remember").returncode == 0
    assert (len(kept_pages()), len(images(folder))) == (2, 2)


def test_a_file_of_version_0_2_0_resumes(folder, own_home, models):
    old = (STORED / "0.2.0/resume.jsonl").read_bytes()
    (folder / "a.warc").write_bytes(b"".join(records(3)))
    shutil.copy(STORED / "0.2.0/resume.jsonl", "out.jsonl")
    for other in (["--depth", "full"], ["--labels", "labels.txt"], ["--ask", "Who?"]):
        assert resume("a.warc", *other).returncode == 2
    for _ in range(2):
        assert resume("a.warc").returncode == 0
        assert (folder / "out.jsonl").read_bytes().startswith(old)
        assert len(images(folder)) == 3
    resume("a.warc", "--remember")
    assert len(kept_pages()) == 3


def test_without_its_notes_a_file_still_knows_other_paths_and_newer_pages(folder):
    resume("pages", *QUICK)
    (folder / "out.jsonl.resume").unlink()
    (folder / "pages/b.html").write_bytes(article("A heron"))
    resume(folder / "pages", *QUICK)
    assert [i["caption"]["text"] for i in images(folder)] == ["Owl a", "Owl b", "A heron"]


@pytest.mark.parametrize("name", ["out.jsonl", "out.jsonl.resume"])
@pytest.mark.parametrize("content", ['{"source":"my own data"}', "notes", '{"type":"mine"}\n'])
def test_another_programs_file_is_left_alone(folder, name, content):
    (folder / name).write_text(content)
    assert resume("pages", *QUICK).returncode == 2
    assert (folder / name).read_text() == content


@settings(max_examples=40)
@given(st.floats(0, 1), st.floats(0, 1))
def test_wherever_both_files_are_cut_the_result_is_the_same(tmp_path_factory, lines, notes):
    folder, work = tmp_path_factory.mktemp("cut"), Work(Request("captions"))
    (folder / "a.warc").write_bytes(b"".join(records(2) * 2))

    def run():
        journal = Journal(folder / "out", work)
        left = journal.remaining(sources_in(str(folder / "a.warc")), None)
        for outcome in describe_in_turn(Engine(), left, work):
            journal.add(outcome.page)
        return (folder / "out").read_bytes()

    whole = run()
    for name, share in (("out", lines), ("out.resume", notes)):
        os.truncate(folder / name, round((folder / name).stat().st_size * share))
    assert (run(), whole.count(b"\n")) == (whole, 4)
