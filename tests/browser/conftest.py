import pytest
from PIL import Image

from cutline.api import describe_open_page
from cutline.records import Request
from cutline.sources.browsers import find_browser
from cutline.sources.opener import Opener
from tests.support import PROSE

STYLE = (
    "<!doctype html><html lang=en><style>body { width: 800px; margin: 120px auto; font: 18px/1.5 serif }"
    ".s { font-size: 14px; color: #555 } .row { display: flex; flex-wrap: wrap; gap: 10px }</style>"
)


@pytest.fixture(scope="session")
def executable():
    found = find_browser()
    assert found, "these tests need Chromium; `python3 run.py test` installs it"
    return found


@pytest.fixture(scope="module")
def opener(executable):
    with Opener(render=True) as shared:
        yield shared


@pytest.fixture
def render(opener, tmp_path):
    """Describes an article with this body, in which {a}, {b} and so on stand for images."""
    Image.new("RGB", (600, 400), "teal").save(tmp_path / "x.jpg")

    def describe(body, width=380, depth="captions"):
        images = {n: f'<img src="x.jpg?{n}" width={width} style="display:block">' for n in "abcdef"}
        page = tmp_path / "page.html"
        page.write_text(
            f"{STYLE}{PROSE * 2}{body.format(prose=PROSE, **images)}{PROSE * 2}", "utf-8"
        )
        with opener.open(str(page)) as opened:
            return describe_open_page("page", opened, Request(depth)).images

    return describe
