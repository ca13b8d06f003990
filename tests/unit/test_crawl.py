"""The crawler, against servers of our own on loopback."""

import json
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from cutline.sources import guard
from tests.support import PROSE, cutline, mock_server, photo_bytes

HTML = {"Content-Type": "text/html"}


def website(pages, robots=(404, {}, b"")):
    def answer(request):
        request.time = time.monotonic()
        page = robots if request.path == "/robots.txt" else pages.get(request.path, (404, {}, b""))
        return (200, HTML, f"{PROSE}{page}".encode()) if isinstance(page, str) else page

    return answer


def links(*addresses):
    return "".join(f'<a href="{address}">more</a>' for address in addresses)


def crawl(url, *options):
    result = cutline("crawl", url, "--json", "--depth", "captions", "--delay", 0, *options)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_it_stays_on_the_site_and_obeys_robots_txt():
    robots = (200, {}, b"\xef\xbb\xbfUser-agent: *\nDisallow: /private\nAllow: /private/open$\n")
    with mock_server(website({})) as (other, elsewhere):
        pages = {
            "/": links("/a#top", "/a", "/", "/private/b", "/private/open", other, "/away", "/sneak", "/x.pdf", "file:///etc/hosts", "//[", "/gone")
            + "<a rel=nofollow href=/c>c</a>",
            "/a": f"<meta name=robots content=nofollow>{links('/d')}",
            "/private/open": "",
            "/away": (302, {"Location": other}, b""),
            "/sneak": (302, {"Location": "/private/b"}, b""),
        }  # fmt: skip
        with mock_server(website(pages, robots)) as (url, seen):
            result, found = crawl(url)
    assert [r.path for r in seen] == ["/robots.txt", "/", "/a", "/private/open", "/away", "/sneak", "/gone"]  # fmt: skip
    assert [page["error"] for page in found] == [None] * 3 + ["the server answered 404"]
    assert (result.returncode, elsewhere) == (0, [])


def test_it_is_bounded_and_waits_between_requests():
    endless = {f"/{n}": links(f"/{n + 1}") for n in range(50)}
    with mock_server(website(endless, (200, {}, b"User-agent: Cutline\nCrawl-delay: 0.2"))) as (
        url,
        seen,
    ):
        _, found = crawl(f"{url}/0", "--max-pages", 4)
    assert len(found) == 4
    assert min(later.time - earlier.time for earlier, later in pairwise(seen)) > 0.15


def test_a_site_whose_rules_cannot_be_read_is_left_alone():
    with mock_server(website({"/": ""}, (503, {}, b""))) as (url, seen):
        result, _ = crawl(url)
    assert (result.returncode, len(seen)) == (1, 1)
    assert "robots.txt could not be read" in result.stderr


def test_an_image_on_every_page_is_content_only_where_it_has_its_own_caption(models):
    def figure(name, caption):
        return f"<figure><img src=/{name}.png><figcaption>{caption}</figcaption></figure>{PROSE}"

    pages = {
        f"/{n}": figure(n, f"Owl number {n}") + figure("ad", "Our best offer") + links(f"/{n + 1}")
        for n in range(4)
    }
    pages |= {"/4": figure("ad", "How we made it"), "/0.png": (200, {}, photo_bytes("chelsea.png"))}
    with mock_server(website(pages)) as (url, seen):
        _, found = crawl(f"{url}/0", "--depth", "facets")
    roles = [[image["role"] for image in page["images"]] for page in found]
    assert roles == [["content", "decorative"]] * 4 + [["content"]]
    assert found[0]["images"][0]["type"] == "photo"
    assert [request.path for request in seen].count("/ad.png") == 1


@pytest.mark.parametrize(
    ("header", "is_followed"),
    [
        ("noindex, NoFollow", False),
        ("none", False),
        ("cutline: nofollow", False),
        ("max-snippet: 20, nofollow", False),
        ("otherbot: noindex, nofollow", True),
        ("max-image-preview: none", True),
    ],
)
def test_a_header_can_forbid_following_links(header, is_followed):
    start = (200, {**HTML, "X-Robots-Tag": header}, links("/a").encode())
    with mock_server(website({"/": start, "/a": ""})) as (url, _):
        assert len(crawl(url)[1]) == 1 + is_followed


@pytest.mark.parametrize(
    "page",
    [
        f"<meta name=robots content='noindex;nofollow'>{links('/a')}",
        f"<meta name=robots content='nofollow max-snippet:20'>{links('/a')}",
        "<a rel=none href=/a>more</a>",
    ],
)
def test_nofollow_holds_however_the_rules_are_separated(page):
    with mock_server(website({"/": page, "/a": ""})) as (url, _):
        assert len(crawl(url)[1]) == 1


@pytest.mark.parametrize("status", [429, 503])
@pytest.mark.parametrize("when", [lambda: 2, lambda: formatdate(time.time() + 3, usegmt=True)])
def test_a_busy_server_gets_its_rest_and_the_page_is_read(status, when):
    def answer(request):
        answered = website({"/": links("/a"), "/a": ""})(request)
        return (status, {"Retry-After": when()}, b"") if len(seen) == 3 else answered

    with mock_server(answer) as (url, seen):
        _, found = crawl(url)
    assert [page["error"] for page in found] == [None, None]
    assert seen[3].time - seen[2].time > 1.9


def test_a_server_that_wants_a_long_rest_is_left_alone():
    pages = {"/": links("/a", "/b"), "/a": (429, {"Retry-After": 3600}, b""), "/b": ""}
    with mock_server(website(pages)) as (url, seen):
        result, _ = crawl(url)
    assert (seen[-1].path, "3600 s of rest" in result.stderr) == ("/a", True)


def test_a_redirect_in_any_encoding_is_followed_and_a_bad_one_costs_one_page():
    pages = {
        "/": links("/old", "/bad", "/last"),
        "/old": (301, {"Location": "/caf\xe9"}, b""),
        "/caf%E9": "",
        "/bad": (301, {"Location": "http://[\xff"}, b""),
        "/last": "",
    }
    with mock_server(website(pages)) as (url, _):
        result, found = crawl(url)
    assert [page["error"] is None for page in found] == [True, True, False, True]
    assert "Traceback" not in result.stderr


def test_a_start_that_forwards_is_followed_and_one_that_needs_scripts_is_named():
    pages = {
        "/": (200, HTML, b"<meta http-equiv=refresh content='0; url=/frames'>"),
        "/frames": (200, HTML, b"<frameset><frame src=/a></frameset>"),
        "/a": "<img>",
        "/app": (200, HTML, b"<div id=root></div><script src=app.js></script>"),
    }
    with mock_server(website(pages)) as (url, _):
        assert [len(page["images"]) for page in crawl(url)[1]] == [0, 1]
        result, _ = crawl(f"{url}/app")
    assert (result.returncode, "until its scripts run" in result.stderr) == (1, True)


@pytest.mark.parametrize("address", ["127.0.0.1", "10.1.2.3", "192.168.0.1", "::1", "::ffff:10.0.0.1", "0.0.0.0", "fd00::1"])  # fmt: skip
def test_a_public_site_admits_no_private_address_even_one_that_it_lists(monkeypatch, address):
    monkeypatch.setattr(guard, "addresses_of", lambda host: ["93.184.215.14", address])
    assert not guard.AddressGuard("https://example.org/").allows(address)
