"""What the headless tab finds, and what it keeps away from."""

import hashlib
import signal
import subprocess
import threading
from contextlib import suppress
from email.message import EmailMessage

import psutil
import pytest

import cutline
from cutline import SourceError
from cutline.api import describe_open_page, with_shared_engine
from cutline.engine import Engine
from cutline.records import Request
from cutline.sources import guard
from cutline.sources.opener import Opener
from tests.support import CUTLINE, PROSE, mock_server, photo_bytes, wait_until

CAT = photo_bytes("chelsea.png")
CAT_HASH = hashlib.sha256(CAT).hexdigest()
FIGURE = "<figure>{}<figcaption>An owl at dusk</figcaption></figure>"
KINDS = {
    "img": "<picture><source srcset='x.jpg 600w'><img src=gone.jpg></picture>",
    "background": "<div style='height:300px;background:url(x.jpg) center/cover'></div>",
    "svg": "<svg width=300 height=200><title>Owl</title><circle cx=99 cy=99 r=80 /></svg>",
    "video": "<video poster=x.jpg width=400 height=260></video>",
    "audio": "<audio controls></audio>",
}


def describe(opener, source, depth="captions"):
    with opener.open(str(source)) as page:
        return describe_open_page(Engine(), "", page, Request(depth)).images


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_image_gets_its_caption(render, kind):
    (image,) = render(FIGURE.format(KINDS[kind]))
    assert (image.kind, image.role, image.caption.text) == (kind, "content", "An owl at dusk")


@pytest.mark.parametrize(
    "wrapper",
    [
        "<div><template shadowrootmode=open>@</template></div>",
        "<div><template shadowrootmode=closed>@</template></div>",
        "<iframe sandbox width=600 height=500 srcdoc='@'></iframe>",
    ],
)
def test_shadow_roots_and_frames_are_entered(render, wrapper):
    inner, outer = render(wrapper.replace("@", FIGURE.format("{a}")) + "{prose}{b}")
    assert (inner.index, inner.caption.text, outer.index) == (None, "An owl at dusk", 0)
    assert 200 < inner.box[1] < outer.box[1]


def test_a_slotted_image_meets_its_caption(render):
    (image,) = render(
        f"<div><template shadowrootmode=open>{FIGURE.format('<slot></slot>')}</template>{{a}}</div>"
    )
    assert (image.index, image.caption.text) == (0, "An owl at dusk")


def test_hidden_and_noscript_images_are_counted(render):
    images = render("<noscript>{a}</noscript><div hidden>" + FIGURE.format("{b}") + "</div>{c}")
    assert [(i.index, bool(i.box), bool(i.caption)) for i in images] == [
        (0, True, False),
        (1, False, True),
        (2, True, False),
    ]


def test_an_inline_drawing_is_photographed(render, models):
    (image,) = render(KINDS["svg"].replace("r=80", "r=80 fill=red"), depth="facets")
    assert image.alt == "Owl"
    assert "mostly red" in [term.label for term in image.facets.perceptual]


def test_what_the_user_typed_stays_out_of_the_snapshot(opener, tmp_path):
    (tmp_path / "p.html").write_text(
        "<input value=secret><textarea>secret</textarea><div contenteditable><b>secret</b></div>open"
    )
    with opener.open(str(tmp_path / "p.html")) as page:
        assert "secret" not in repr(page.snapshot)
        assert "open" in repr(page.snapshot)


@pytest.mark.parametrize("rendered", [True, False])
def test_a_saved_page_reads_its_own_folder_and_nothing_else(opener, tmp_path, rendered):
    folder = tmp_path / "saved"
    (folder / "My page_files").mkdir(parents=True)
    for path in (tmp_path / "private.png", folder / "My page_files" / "cat.png"):
        path.write_bytes(CAT)
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    with mock_server(lambda _: (200, {}, CAT)) as (url, seen):
        addresses = [
            "My%20page_files/cat.png",
            "../private.png",
            (tmp_path / "private.png").as_uri(),
            "link.png",
            "%2e%2e%2fprivate.png",
            f"{url}/cat.png",
        ]
        (folder / "p.html").write_text(
            f"<meta http-equiv=refresh content='0;{url}'><link rel=prefetch href={url}><link rel=stylesheet href={url}>"
            f"<script>document.write('<img>')</script><iframe src={url}></iframe>"
            + "".join(f"<img src='{address}'>" for address in addresses)
        )
        images = describe(opener if rendered else Opener(render=False), folder / "p.html")
    assert [image.sha256 for image in images] == [CAT_HASH] + [None] * 5
    assert all(image.box is None or image.box[2] < 100 for image in images[1:])
    assert seen == []


def test_an_mhtml_archive_brings_its_images_and_style(opener, tmp_path):
    archive = EmailMessage()
    html = f"<link rel=stylesheet href=cid:look>{PROSE}" + FIGURE.format("<img src=/cat.png>")
    archive.set_content(
        html,
        subtype="html",
        cte="quoted-printable",
        headers=["Content-Location: https://example.org/a"],
    )
    archive.add_related(
        "img { width: 333px }", subtype="css", headers=["Content-Location: cid:look"]
    )
    archive.add_related(
        CAT, "image", "png", headers=["Content-Location: https://example.org/cat.png"]
    )
    (tmp_path / "page.mhtml").write_bytes(archive.as_bytes())
    (image,) = describe(opener, tmp_path / "page.mhtml")
    assert (image.sha256, image.box[2], image.caption.text) == (CAT_HASH, 333, "An owl at dusk")


def test_a_placeholder_is_not_described_in_place_of_its_image(opener, tmp_path, models):
    (tmp_path / "placeholder.png").write_bytes(CAT)
    (tmp_path / "p.html").write_text(FIGURE.format("<img src=placeholder.png data-src=owl.jpg>"))
    (image,) = describe(opener, tmp_path / "p.html", "facets")
    assert (image.url.rpartition("/")[2], image.type, image.problem) == (
        "owl.jpg",
        None,
        "image not loaded",
    )


LIVE_PAGE = f"""<!doctype html>{PROSE}<div id=host></div><canvas width=300 height=200></canvas>
<div style="height:3000px"></div><img id=lazy width=451 height=300>
<script>
  host.attachShadow({{ mode: "closed" }}).innerHTML = "{FIGURE.format("<img src=/moved>")}";
  document.querySelector("canvas").getContext("2d").fillRect(0, 0, 99, 99);
  new IntersectionObserver(([seen]) => seen.isIntersecting && (lazy.src = "/cat.png?lazy")).observe(lazy);
</script>"""


def website(request):
    if request.path.startswith("/cat.png"):
        return 200, {"Content-Type": "image/png"}, CAT
    if request.path == "/moved":
        return 302, {"Location": "/cat.png"}, b""
    pages = {"/": LIVE_PAGE, "/plain": "<figure><img src=/moved></figure>"}
    return (
        (200, {"Content-Type": "text/html"}, pages[request.path].encode())
        if request.path in pages
        else (404, {}, b"gone")
    )


def test_a_live_page_runs_its_scripts_and_is_scrolled_through(opener):
    with mock_server(website) as (url, _):
        images = describe(opener, url)
    assert [(i.kind, i.role, i.sha256) for i in images] == [
        ("img", "content", CAT_HASH),
        ("canvas", "content", None),
        ("img", "content", CAT_HASH),
    ]
    assert images[0].caption.text == "An owl at dusk"


@pytest.mark.parametrize("render", [True, False])
def test_the_address_of_a_page_or_an_image(models, render):
    with mock_server(website) as (url, _):
        for path in ("/plain", "/cat.png"):
            (image,) = cutline.describe(url + path, render=render).images
            assert (image.sha256, image.facets.object[0].label) == (CAT_HASH, "cat")
        with pytest.raises(SourceError, match="answered 404"):
            cutline.describe(f"{url}/gone", render=render)


def test_a_page_that_hangs_is_given_up(opener):
    html = b"<img><script>onload = () => { for (;;); }</script>"
    hanging = mock_server(lambda _: (200, {"Content-Type": "text/html"}, html))
    with hanging as (url, _), pytest.raises(SourceError, match="stopped answering"):
        describe(opener, url)
    with mock_server(website) as (url, _):
        assert len(describe(opener, f"{url}/plain")) == 1


@pytest.mark.parametrize("render", [True, False])
def test_a_fetched_page_reaches_no_other_private_address(models, tmp_path, render):
    (tmp_path / "cat.png").write_bytes(CAT)
    with mock_server(website, "127.0.0.2") as (other, seen):
        html = "".join(
            FIGURE.format(f"<img src={a}>")
            for a in (f"{other}/cat.png", "/away", (tmp_path / "cat.png").as_uri())
        )
        answers = {
            "/": (
                200,
                {"Content-Type": "text/html"},
                f"{html}<iframe src={other}></iframe><script>fetch('{other}')</script>".encode(),
            ),
            "/away": (302, {"Location": f"{other}/cat.png"}, b""),
        }
        with mock_server(lambda request: answers.get(request.path, (404, {}, b""))) as (url, _):
            images = cutline.describe(url, render=render).images
            with pytest.raises(SourceError, match="private address"):
                cutline.describe(f"{url}/away", render=render)
    assert [image.problem for image in images] == ["image not loaded"] * 3
    assert seen == []


def test_a_browser_that_crashes_costs_one_page_at_most(tmp_path):
    (page := tmp_path / "p.html").write_text(FIGURE.format("<img src=x.jpg>"))
    earlier = set(psutil.Process().children(recursive=True))

    def work(_):
        with Opener(render=True) as opener:
            describe(opener, page)
            for process in set(psutil.Process().children(recursive=True)) - earlier:
                with suppress(psutil.NoSuchProcess):
                    if "--remote-debugging-pipe" in process.cmdline():
                        process.kill()
            with suppress(SourceError):
                describe(opener, page)
            return describe(opener, page)

    assert with_shared_engine(work)[0].caption.text == "An owl at dusk"


@pytest.mark.parametrize("render", [True, False])
def test_the_users_proxy_is_used_but_not_for_a_private_address(models, monkeypatch, render):
    known = {"news.test": [], "inside.test": ["127.0.0.2"]}
    monkeypatch.setattr(guard, "addresses_of", known.__getitem__)
    html = "".join(FIGURE.format(f"<img src=http://{host}/cat.png>") for host in known)

    def answer(request):
        is_image = request.path.endswith(".png")
        return (
            200,
            {"Content-Type": "image/png" if is_image else "text/html"},
            CAT if is_image else html.encode(),
        )

    with mock_server(answer) as (url, _):
        monkeypatch.setenv("http_proxy", url)
        images = cutline.describe("http://news.test/", render=render).images
    assert [image.sha256 for image in images] == [CAT_HASH, None]


def test_ctrl_c_while_a_page_never_finishes_loading():
    answering = threading.Event()
    with mock_server(lambda _: (answering.wait(30), (404, {}, b""))[1]) as (url, seen):
        command = [*CUTLINE, "describe", url, url, "--depth", "captions"]
        with subprocess.Popen(command, stderr=subprocess.PIPE) as run:
            wait_until(lambda: seen)
            started = psutil.Process(run.pid).children(recursive=True)
            run.send_signal(signal.SIGINT)
            assert (run.communicate(timeout=20)[1], run.returncode) == (b"", 130)
        answering.set()
    _, left = psutil.wait_procs(started, 3)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)
