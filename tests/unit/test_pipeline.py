"""No stage runs twice for one page or image."""

import json
from collections import Counter
from contextlib import nullcontext

import msgspec
import pytest

from cutline.bulk.jobs import Work, outcome_of
from cutline.engine import Engine
from cutline.page import figures
from cutline.page.markup import read_html
from cutline.page.site import placements
from cutline.pipeline import read_page
from cutline.records import Request
from cutline.server import client
from cutline.sources.crawl import crawl
from cutline.sources.listing import Source
from cutline.vision import analysis
from models.samples import page_with
from tests.benchmarks.timing import unseen
from tests.support import PROSE, call, mock_server, photo_bytes


@pytest.fixture
def calls(monkeypatch):
    """How often the page stage and the decoder have run."""
    counts = Counter()

    def counted(name, function):
        return lambda *arguments: counts.update([name]) or function(*arguments)

    monkeypatch.setattr(figures, "Layout", counted("page", figures.Layout))
    monkeypatch.setattr(analysis, "decode", counted("decode", analysis.decode))
    return counts


def outcome(engine, page, work):
    return outcome_of(engine, Source("page", "https://example.org/"), nullcontext(page), work, int)


def test_the_description_the_report_and_the_library_share_one_decoding(engine, models, calls):
    page = page_with("A cat", unseen(photo_bytes("chelsea.png")))
    done = outcome(engine, page, Work(Request(), False, True, True, use_daemon=False))
    assert (len(done.pictures), len(done.to_keep)) == (1, 1)
    assert calls == {"page": 1, "decode": 1}


def test_a_crawl_runs_the_page_stage_once_a_page(calls):
    def answer(request):
        html = f"{PROSE}<img src=/owl.png width=600 height=400><a href={request.path}x>more</a>"
        return 200, {"Content-Type": "text/html"}, html.encode()

    with mock_server(answer) as (url, _):
        for _, page in crawl(f"{url}/x", 4, 0):
            (image,) = outcome(Engine(), page, Work(Request("captions"))).page.images
            assert image.role == "decorative"
    assert calls == {"page": 4}


def test_the_command_line_sends_the_daemon_contexts_and_no_snapshot(daemon, monkeypatch):
    def noted(port, path, job):
        sent.append(job)
        return lines(port, path, job)

    sent, lines = [], client.lines
    monkeypatch.setattr(client, "lines", noted)
    page = page_with("Our tabby", photo_bytes("chelsea.png"))
    (image,) = outcome(Engine(), page, Work(Request())).page.images
    assert image.facets.object[0].evidence == ["caption", "pixels"]
    assert [(job.snapshot, len(job.context.images)) for job in sent] == [(None, 1)]


def test_a_context_gives_what_its_snapshot_gives(daemon):
    page = page_with("Our tabby", cat := photo_bytes("chelsea.png"), ("It sleeps all day.", ""))
    _, context = read_page(page, figures.Figures(page.snapshot), "facets")
    answers = []
    for given in ({"snapshot": page.snapshot}, {"context": context}):
        body = msgspec.json.encode({**given, "images": {0: cat}})
        *_, last, _ = map(json.loads, call(daemon, "POST", "/v1/describe", data=body).iter_lines())
        answers.append(last)
    assert answers[0] == answers[1]
    assert answers[0]["view"]["headline"] == "Appears to be a photo of a tabby."


@pytest.mark.parametrize(
    ("here", "is_content"),
    [
        ("<a href=/story>{}</a>", False),
        ("<a href=/story?from=another-page>{}</a>", False),
        ("{}", True),
        ("<a href=/large/owl.jpg>{}</a>", True),
        ("<figure><a href=/story>{}</a><figcaption>An owl at dusk</figcaption></figure>", True),
    ],
)
def test_a_sites_profile_tells_a_teaser_from_the_same_photo_on_its_own_page(here, is_content):
    def snapshot(markup):
        image = "<img src=/owl.jpg width=600 height=400>"
        return read_html(f"<article>{PROSE}{markup.format(image)}{PROSE}", "https://example.org/")

    site = set(placements(snapshot("<a href=/story>{}</a>")))
    assert figures.Figures(snapshot(here)).all[0].is_content
    assert figures.Figures(snapshot(here), site=site).all[0].is_content == is_content
