import gzip
import hashlib
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support import PROSE, cutline, mock_server

QUICK = ["--depth", "captions", "--no-render"]
PAGE = f'{PROSE}<figure><img src="a.jpg"><figcaption>Café “Möwe” at dusk</figcaption></figure>'


def test_json_has_the_documented_shape(site, models):
    result = cutline("describe", site / "chelsea.png", "--json")
    page = json.loads(result.stdout)
    (image,) = page.pop("images")
    assert (result.returncode, result.stderr) == (0, "")
    assert list(page) == ["source", "title", "language", "error", "schema", "models"]
    assert len(page["models"]["google/siglip2-base-patch16-224"]) == 40
    assert " ".join(image) == (
        "index url sha256 kind box role type subtype setting alt caption credit teaser embedded mentions summary alt_text details "
        "facets regions objects text heading sentence answer answered_by describer notice problem"
    )
    assert image["sha256"] == hashlib.sha256((site / "chelsea.png").read_bytes()).hexdigest()
    assert " ".join(image["facets"]) == "object scene perceptual abstract relation"
    cat = image["facets"]["object"][0]
    assert (
        " ".join(cat)
        == "label weight specific sense attributes count from regions objects main action"
    )
    assert (cat["label"], cat["sense"], cat["from"]) == ("cat", "cat.n.01", ["pixels"])
    assert " ".join(image["regions"][0]) == "label confidence subject colours outline"


def test_a_failed_source_leaves_the_others_printed_in_order(site, tmp_path):
    (tmp_path / "notes.txt").write_text("words")
    (tmp_path / "cut.html.gz").write_bytes(gzip.compress(PAGE.encode())[:40])
    sources = [
        tmp_path / "gone.html",
        site / "index.html",
        tmp_path / "notes.txt",
        tmp_path / "cut.html.gz",
    ]
    result = cutline("describe", *sources, "--json", *QUICK)
    pages = [json.loads(line) for line in result.stdout.splitlines()]
    assert result.returncode == 1
    assert [page["source"] for page in pages] == list(map(str, sources))
    assert [(page["error"] or "")[:16] for page in pages] == [
        "no such file or ",
        "",
        "neither an image",
        "not a whole gzip",
    ]


@pytest.mark.parametrize(
    "arguments",
    [
        ["describe"],
        ["describe", "a.png", "--depth", "deep"],
        ["describe", "a.png", "--labels", "gone.txt"],
        [],
    ],
)
def test_wrong_usage_exits_with_2(arguments):
    result = cutline(*arguments)
    assert result.returncode == 2
    assert "Traceback" not in result.stderr


def test_pages_as_people_save_them_read_alike(tmp_path):
    saved = {
        "plain.html": PAGE.encode(),
        "bom.HTM": PAGE.encode("utf-8-sig"),
        "wide #1 100%.html": PAGE.encode("utf-16"),
        "old.html": f"<meta charset=windows-1252>{PAGE}".encode("cp1252"),
        "undeclared.html": PAGE.encode("cp1252"),
        "packed.html.gz": gzip.compress(PAGE.encode()),
    }
    for name, content in saved.items():
        (tmp_path / name).write_bytes(content)
    for mode in ([], ["--no-render"]):
        result = cutline(
            "describe", *(tmp_path / n for n in saved), "--json", "--depth", "captions", *mode
        )
        captions = [
            json.loads(line)["images"][0]["caption"]["text"] for line in result.stdout.splitlines()
        ]
        assert captions == ["Café “Möwe” at dusk"] * len(saved)


def test_captions_load_no_model_and_none_of_their_libraries(site, tmp_path):
    program = (
        "import sys, cutline; cutline.describe(sys.argv[1], 'captions', render=False);"
        "print([m for m in ('onnxruntime', 'spacy', 'nltk', 'numpy', 'playwright') if m in sys.modules])"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", program, site / "index.html"]).strip()
        == b"[]"
    )
    assert (
        cutline("describe", site / "index.html", *QUICK, CUTLINE_MODELS=str(tmp_path)).returncode
        == 0
    )
    assert list(tmp_path.iterdir()) == []


def test_without_a_browser_it_says_so_once_and_goes_on(site):
    page = site / "index.html"
    result = cutline(
        "describe", page, page, "--depth", "captions", CUTLINE_BROWSER="no-such-browser"
    )
    assert (
        result.stderr
        == "cutline: No Chromium, Chrome or Edge was found, so pages are read without layout.\n"
    )
    assert result.stdout.count("A tabby cat") == 2


def test_a_pages_text_stays_text_in_the_terminal_and_the_report(tmp_path):
    caption = "[bold]Boats[/] &#27;[2J\u202e &lt;script&gt;alert(1)&lt;/script&gt;"
    (tmp_path / "p.html").write_text(PAGE.replace("Café", caption), "utf-8")
    result = cutline("describe", tmp_path / "p.html", *QUICK, "--html", tmp_path / "report.html")
    assert "[bold]Boats[/]" in result.stdout
    assert not {"\x1b", "\u202e"} & set(result.stdout)
    assert "&lt;script&gt;alert(1)" in (tmp_path / "report.html").read_text("utf-8")


def test_an_output_overwrites_nothing_but_an_earlier_one(tmp_path):
    pages = [tmp_path / name for name in ("a.html", "b.html", "cutline-chromium.zip")]
    for page in pages:
        page.write_text(PAGE, "utf-8")
    for command in (
        ["describe", *QUICK, "--html", *pages[:2]],
        ["describe", *QUICK, "--html", pages[0], pages[0]],
        ["describe", *QUICK, "--resume", *pages[:2]],
        ["install", "--zip", tmp_path],
    ):
        assert cutline(*command).returncode == 2
    assert [page.read_text("utf-8") for page in pages] == [PAGE] * 3
    for _ in range(2):
        assert cutline("describe", pages[0], *QUICK, "--html", tmp_path / "r.html").returncode == 0
        assert cutline("install", "--zip", tmp_path / "zips").returncode == 0


def test_a_label_list_as_windows_saves_it(site, tmp_path, models):
    (tmp_path / "labels.txt").write_bytes("Cat \r\n\r\ncrème brûlée\r\n".encode("utf-16"))
    result = cutline(
        "describe", site / "chelsea.png", "--labels", tmp_path / "labels.txt", "--json"
    )
    assert [t["label"] for t in json.loads(result.stdout)["images"][0]["facets"]["object"]] == [
        "Cat"
    ]


def test_a_failed_download_says_what_to_do(site, tmp_path, own_home):
    with mock_server(lambda _: (503, {}, b"")) as (url, _):
        result = cutline(
            "describe", site / "chelsea.png", CUTLINE_MODELS=str(tmp_path), HF_ENDPOINT=url
        )
    assert result.returncode == 1
    assert re.search("could not download .* answered 503. Check the connection", result.stderr)
    assert "Traceback" not in result.stderr


def test_the_wheel_carries_all_that_describe_needs(site, tmp_path, models, own_home):
    root = Path(__file__).parents[2]
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=root,
        check=True,
    )
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "installed")
    assert (tmp_path / "installed/cutline/extension/manifest.json").is_file()
    page = shutil.copytree(site, tmp_path / "site") / "index.html"
    result = cutline(
        "describe", page, "--html", tmp_path / "r.html", PYTHONPATH=str(tmp_path / "installed")
    )
    assert "tabby cat (caption + pixels)" in result.stdout
