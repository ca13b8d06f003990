"""What goes wrong on a real machine ends in a message, and input past a limit is refused quickly."""

import gzip
import os
import shutil
import struct
import subprocess
import sys
import zlib

import pytest

from cutline.runtime.catalog import needed
from cutline.runtime.checksums import write_checksums
from cutline.server import client
from tests.support import CUTLINE, cutline, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits and devices")

QUICK = ["--depth", "captions", "--no-render"]


def capped(limits, *arguments, **options):
    command = ["prlimit", *limits, *CUTLINE, *map(str, arguments)]
    result = subprocess.run(command, stderr=subprocess.PIPE, text=True, timeout=100, **options)
    assert "Traceback" not in result.stderr
    return result


def huge_png():
    def chunk(kind, data):
        return (
            struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 60_000, 60_000, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1000)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: gzip.compress(bytes(1 << 20)) * 5000, "limit of 100 MB"),
        (lambda: b"<br>" * 5_000_000, "1,000,000 nodes"),
        (lambda: b"<img>" * 30_000, "20,000 images"),
    ],
    ids=["bytes", "nodes", "images"],
)
def test_a_page_past_a_limit_is_refused_within_a_cap(tmp_path, content, cause):
    (page := tmp_path / "p.html").write_bytes(content())
    result = capped(["--data=800000000", "--cpu=20"], "describe", page, *QUICK)
    assert (result.returncode, cause in result.stderr) == (1, True)


def test_an_image_past_the_limit_is_not_decoded(tmp_path, own_home, models):
    (image := tmp_path / "1.png").write_bytes(huge_png())
    result = capped(["--data=3000000000", "--cpu=20"], "describe", image, stdout=subprocess.PIPE)
    assert "more than 120 megapixels" in result.stdout


def test_a_full_disk_is_named(site):
    with open("/dev/full", "w") as full:  # noqa: PTH123
        result = capped([], "describe", site / "index.html", *QUICK, "--json", stdout=full)
    assert (result.returncode, result.stderr) == (1, "cutline: no space left on device\n")


def test_a_library_that_cannot_grow_keeps_what_it_has(site, own_home, models):
    cutline("describe", site / "chelsea.png", "--remember")
    remember = ["describe", site / "index.html", "--no-render", "--remember"]
    result = capped(["--fsize=70000"], *remember, stdout=subprocess.PIPE)
    assert (result.returncode, result.stdout) == (1, "")
    assert "cannot use the library" in result.stderr
    assert len(cutline("export").stdout.splitlines()) == 1


@pytest.mark.parametrize(
    ("model", "pattern"),
    [
        ("dinov2", "image.onnx"),
        ("siglip", "tokenizer.model"),
        ("spacy", "ner/model"),
        ("wordnet", "wordnet.sqlite3"),
    ],
)
def test_a_damaged_model_is_named_with_the_fix(
    site, tmp_path, own_home, engine, models, model, pattern
):
    for kind in needed("facets"):
        source = engine.store.location(kind)
        if model == kind.NAME:
            write_checksums(copy := shutil.copytree(source, tmp_path / source.name))
            os.truncate(copy / pattern, 5000)
        else:
            (tmp_path / source.name).symlink_to(source)
    result = cutline("describe", site / "index.html", "--no-render", CUTLINE_MODELS=str(tmp_path))
    assert result.returncode == 1
    assert f"Delete the folder {copy}" in result.stderr


def test_of_two_daemons_that_start_at_once_one_stays(own_home, models):
    command = [*CUTLINE, "serve", "--port", "0"]
    pair = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        loser = wait_until(lambda: next((p for p in pair if p.poll() is not None), None))
        assert "running already" in loser.stderr.read()
        client.stop(wait_until(client.running_port))
    finally:
        for process in pair:
            process.kill()
            process.communicate()
