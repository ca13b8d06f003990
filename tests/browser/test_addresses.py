"""URLs with a password, and those that lead to no page, with and without a browser."""

import base64
import time

import pytest

import cutline as package
from cutline import folders
from tests.archives import CAT, article
from tests.support import cutline, kept_pages, mock_server

HTML = {"Content-Type": "text/html"}
LOGIN = f"Basic {base64.b64encode(b'me:s3cret@X').decode()}"


@pytest.mark.parametrize("command", [["describe"], ["describe", "--no-render"], ["crawl", "--delay", 0]], ids=str)  # fmt: skip
def test_a_password_goes_to_its_server_and_nowhere_else(own_home, models, tmp_path, command):
    def guarded(request):
        if request.headers["Authorization"] != LOGIN:
            return 401, {"WWW-Authenticate": 'Basic realm="x"'}, b""
        page = article("At home") + article("Abroad", f"{other}/x.png") + b"<a href=gone>more</a>"
        return {"/": (200, HTML, page), "/cat.png": (200, {}, CAT)}.get(request.path, (404, {}, b""))  # fmt: skip

    challenge = (401, {"WWW-Authenticate": 'Basic realm="x"'}, b"")
    with mock_server(lambda _: challenge) as (other, strangers), mock_server(guarded) as (url, _):
        given = url.replace("://", "://me:s3cret%40X@")
        result = cutline(*command, given, "--remember", "--json", "--html", tmp_path / "r.html")
    assert '"type":"photo"' in result.stdout
    assert [page.rstrip("/") for page in kept_pages()] == [url, url]
    assert {request.headers["Authorization"] for request in strangers} == {None}
    files = [tmp_path / "r.html", *folders.home().glob("library*")]
    written = (result.stdout + result.stderr).encode() + b"".join(f.read_bytes() for f in files)
    assert b"s3cret" not in written
    assert cutline("forget", given).stdout == "Forgot 2 images.\n"


@pytest.mark.parametrize("password", ["s3cret", "s3cret/1", "s3cret#1", "a@s3cret", "a s3cret"])
def test_no_error_repeats_a_password(tmp_path, password):
    with mock_server(lambda _: (404, {}, b"")) as (url, _):
        given = url.replace("://", f"://me:{password}@")
        sources = [given, given.replace("http", "ftp"), "--depth", "captions", "--no-render"]
        results = [
            cutline("describe", *sources, "--resume", tmp_path / "out"),
            cutline("crawl", given),
            cutline("crawl", given.replace("http", "ftp")),
        ]
    assert "answered 404" in results[0].stderr
    written = [path.read_text() for path in tmp_path.iterdir()] + [r.stderr for r in results]
    assert "s3cret" not in "".join(written)


def website(request):
    time.sleep(0.4 * (request.path == "/page"))
    return {
        "/paper": (200, {"Content-Type": "application/pdf"}, b"%PDF-1.7\n"),
        "/data": (200, {"Content-Type": "application/json"}, b"{}"),
        "/now": (200, HTML, b"<meta http-equiv=refresh content='0;URL=/page'>"),
        "/soon": (200, HTML, b"<meta http-equiv=Refresh content=\"5; url='/now'\">Moved"),
        "/page": (200, HTML, article("At home")),
        "/app": (200, HTML, b"<noscript>Turn scripts on.</noscript><script>document.write('<img>')</script>"),
    }.get(request.path, (404, {}, b""))  # fmt: skip


@pytest.mark.parametrize("render", [True, False])
def test_what_is_no_page_is_named_and_a_refresh_is_followed(render):
    with mock_server(website) as (url, _):
        for path, cause in (("/paper", "does not read PDF"), ("/data", "application/json")):
            with pytest.raises(package.SourceError, match=cause):
                package.describe(url + path, "captions", render=render)
        for path in ("/now", "/soon"):
            (image,) = package.describe(url + path, "captions", render=render).images
            assert image.caption.text == "At home"
        if render:
            assert len(package.describe(f"{url}/app", "captions").images) == 1
        else:
            with pytest.raises(package.SourceError, match="until its scripts run"):
                package.describe(f"{url}/app", "captions", render=False)
