"""Folders, WARC files, many cores, a cluster, and going on after a stop."""

import gzip
import hashlib
import os
import signal
import subprocess

import brotlicffi
import psutil
import pytest
from distributed import LocalCluster
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.bulk.jobs import Work, describe_in_turn
from cutline.engine import Engine
from cutline.records import Request
from cutline.sources.listing import sources_in
from tests.archives import CAT, article, record, records
from tests.support import CUTLINE, cutline, json_lines

QUICK = ["--depth", "captions", "--no-render", "--json"]


def captions_of(text):
    return [page["error"] or page["images"][0]["caption"]["text"] for page in json_lines(text)]


def test_a_folder_gives_its_pages_and_images_but_not_a_pages_own_files(tmp_path):
    names = [
        "b/Cat.PNG",
        "a.html",
        "a_files/cat.png",
        ".cache/cat.png",
        "notes.txt",
        "c_files/cat.png",
    ]
    for name in names:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(article("An owl") if name == "a.html" else CAT)
    (tmp_path / "loop").symlink_to(tmp_path)
    result = cutline("describe", tmp_path, *QUICK, "--html", tmp_path / "report.html")
    expected = [str(tmp_path / name) for name in ("a.html", "b/Cat.PNG", "c_files/cat.png")]
    assert [page["source"] for page in json_lines(result.stdout)] == expected
    again = cutline("describe", tmp_path, *QUICK, "--html", tmp_path / "report.html")
    assert again.stdout == result.stdout


def test_images_come_from_the_archive_however_they_were_sent(tmp_path, models):
    html = article("Café", "/moved here").decode().encode("cp1252")
    (path := tmp_path / "site.warc.gz").write_bytes(
        record("https://example.org/a", brotlicffi.compress(html), "text/html; charset=cp1252", headers=[("Content-Encoding", "br")])
        + record("https://example.org/moved%20here", b"", status="302 Found", headers=[("Location", "/cat.png")])
        + record("https://example.org/gone", b"<img>", status="404 Not Found")
        + record("https://example.org/cat.png", gzip.compress(CAT), "image/png", headers=[("Content-Encoding", "gzip")])
    )  # fmt: skip
    (page,) = json_lines(cutline("describe", path, "--json").stdout)
    (image,) = page["images"]
    assert (page["source"], image["caption"]["text"]) == ("https://example.org/a", "Café")
    assert image["sha256"] == hashlib.sha256(CAT).hexdigest()
    assert image["facets"]["object"][0]["label"] == "cat"


def test_an_archive_that_was_gzipped_whole_reads_the_same(tmp_path):
    (tmp_path / "a.warc").write_bytes(plain := b"".join(records(3, packed=False)))
    (tmp_path / "a.warc.gz").write_bytes(gzip.compress(plain))
    first, second = (cutline("describe", tmp_path / n, *QUICK) for n in ("a.warc", "a.warc.gz"))
    assert (first.stdout, len(json_lines(first.stdout))) == (second.stdout, 3)


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize(
    "damage", [lambda r: r[:-90], lambda r: b"junk" + r[30:]], ids=["cut", "head"]
)
def test_it_goes_on_past_a_bad_record(tmp_path, packed, damage):
    first, second, *rest = records(3, packed)
    (path := tmp_path / "a.warc").write_bytes(b"".join([first, damage(second), *rest]))
    result = cutline("describe", path, *QUICK)
    damaged = "not a WARC record, or a damaged one"
    assert captions_of(result.stdout) == ["Owl number 0", damaged, "Owl number 2"]
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)


SOUND = {packed: records(3, packed)[:3] for packed in (True, False)}


@settings(max_examples=60)
@given(st.booleans(), st.integers(0, 400), st.integers(0, 60), st.binary(max_size=20))
def test_no_damage_to_one_record_costs_another(tmp_path_factory, packed, start, length, junk):
    first, second, third = SOUND[packed]
    path = tmp_path_factory.mktemp("warc") / "a.warc"
    path.write_bytes(first + second[:start] + junk + second[start + length :] + third)
    outcomes = describe_in_turn(Engine(), list(sources_in(str(path))), Work(Request("captions")))
    pages = [outcome.page for outcome in outcomes]
    assert [pages[n].source for n in (0, -1)] == ["https://example.org/0", "https://example.org/2"]
    assert not any("Cutline failed" in (page.error or "") for page in pages)


@pytest.fixture
def archive(tmp_path):
    (path := tmp_path / "many.warc.gz").write_bytes(b"".join(records(40)))
    return path


def test_many_cores_and_a_cluster_give_the_same_output_in_order(archive, own_home, models):
    pooled = cutline("describe", archive, "--json", "--remember")
    assert captions_of(pooled.stdout) == [f"Owl number {n}" for n in range(40)]
    (entry,) = json_lines(cutline("export").stdout)
    assert len(entry["sightings"]) == 40
    with LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None) as cluster:
        spread = cutline("describe", archive, "--json", "--scheduler", cluster.scheduler_address)
    assert (spread.stdout, spread.returncode) == (pooled.stdout, 0)


def test_a_stopped_run_goes_on_where_it_was(archive, tmp_path):
    whole, journal = cutline("describe", archive, *QUICK).stdout, tmp_path / "out.jsonl"
    journal.write_text(whole[: len(whole) // 2 + 40], "utf-8")
    assert cutline("describe", archive, *QUICK, "--resume", journal).returncode == 0
    assert journal.read_text("utf-8") == whole
    assert "another depth" in cutline("describe", archive, "--resume", journal).stderr

    (notes := tmp_path / "notes.txt").write_text("my notes")
    assert cutline("describe", archive, *QUICK, "--resume", notes).returncode == 2
    assert notes.read_text() == "my notes"


@pytest.mark.skipif(os.name == "nt", reason="uses process groups")
@pytest.mark.parametrize(("stop", "status"), [("interrupt", 130), ("close", 141), ("kill", 1)])
def test_a_run_that_is_cut_short_leaves_no_traceback_and_no_process(tmp_path, stop, status):
    (path := tmp_path / "long.warc.gz").write_bytes(records(1)[0] * 4000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([*CUTLINE, "describe", path, *QUICK], **pipes) as run:
        run.stdout.readline()
        workers = psutil.Process(run.pid).children()
        if stop == "interrupt":
            os.killpg(run.pid, signal.SIGINT)
        elif stop == "close":
            run.stdout.close()
        else:
            next(w for w in workers if "spawn_main" in " ".join(w.cmdline())).kill()
        _, errors = run.communicate(timeout=30)
    assert (run.returncode, b"Traceback" in errors) == (status, False)
    _, left = psutil.wait_procs(workers, 2)
    assert all(worker.status() == psutil.STATUS_ZOMBIE for worker in left)
