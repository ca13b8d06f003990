"""Images, captions and credits as pages really write them, with a browser and without."""

import base64
import hashlib

import pytest

from cutline.api import describe_open_page
from cutline.engine import Engine
from cutline.records import Request
from cutline.sources.opener import Opener
from tests.support import PROSE, photo_bytes

PHOTO = photo_bytes("rocket.jpg")
INLINE = f"data:image/jpeg;base64,{base64.b64encode(PHOTO).decode()}"
BLANK = "data:image/svg+xml,<svg xmlns=%22http://www.w3.org/2000/svg%22/>"
SIZE = "width=480 height=320"
IMAGE = f"<img src=big.jpg {SIZE}>"
WEB = "https://pictures.example/big-900.jpg"
CAPTION = "A rocket waits on its pad."


@pytest.fixture(params=["rendered", "without layout"])
def content(request, tmp_path):
    """The content images of a saved article with this body."""
    opener = (
        request.getfixturevalue("opener") if request.param == "rendered" else Opener(render=False)
    )
    (tmp_path / "big.jpg").write_bytes(PHOTO)
    (tmp_path / "tiny.png").write_bytes(photo_bytes("microaneurysms.png"))

    def describe(body):
        page = tmp_path / "page.html"
        page.write_text(f"<!doctype html><html lang=en><meta charset=utf-8><body style='width:800px;margin:120px auto'><div id=all>{PROSE * 2}{body}{PROSE * 2}</div>", "utf-8")  # fmt: skip
        with opener.open(str(page)) as opened:
            record = describe_open_page(Engine(), "", opened, Request("captions"))
        return [image for image in record.images if image.role == "content"]

    return describe


def figure(image=IMAGE, caption=CAPTION):
    return f"<figure>{image}<figcaption>{caption}</figcaption></figure>"


IMAGES = {
    "srcset not saved": f"<img src=big.jpg srcset='{WEB} 900w' sizes=480px>",
    "source not saved": f"<picture><source srcset={WEB}>{IMAGE}</picture>",
    "src not saved": f"<img src=gone.jpg srcset='gone.jpg 400w, big.jpg 900w' {SIZE}>",
    "preview": f"<img src=tiny.png data-lazy-src=big.jpg {SIZE}>",
    "preview and a lazy set": f"<img src=tiny.png data-srcset='tiny.png 20w, big.jpg 640w' {SIZE}>",
    "lazy address not saved": f"<img src=big.jpg data-src={WEB} {SIZE}>",
    "unknown attribute": f"<img src='{BLANK}' data-on-error=tiny.png data-retina=big.jpg {SIZE}>",
    "lazy source": f"<picture><source data-srcset=big.jpg><img src='{BLANK}' {SIZE}></picture>",
    "twin after": f"<img src='{BLANK}' {SIZE}><noscript>{IMAGE}</noscript>",
    "twin before": f"<noscript>{IMAGE}</noscript><img data-src=big.jpg {SIZE}>",
    "twin alone is saved": f"<img alt=Pad data-src={WEB} {SIZE}><noscript><img alt=Pad src=big.jpg></noscript>",
    "amp": f"<amp-img srcset='big.jpg 640w' {SIZE}></amp-img>",
    "amp with a fallback": f"<amp-img src=big.jpg {SIZE}><noscript>{IMAGE}</noscript></amp-img>",
    "object": f"<object data=big.jpg {SIZE}><img src=tiny.png></object>",
    "lazy background": "<div data-bg=big.jpg style='width:480px;height:320px'></div>",
    "lightbox wrapper": f"<div data-src=tiny.png>{IMAGE}</div>",
    "variable": f"<style>:root {{ --sf-img-7: url(\"{INLINE}\") }}</style><img src='{BLANK}' {SIZE} style='background-image:var(--sf-img-7)'>",
}


@pytest.mark.parametrize("image", IMAGES.values(), ids=IMAGES)
def test_it_is_one_image_with_the_best_bytes(content, image):
    (found,) = content(figure(image))
    assert (found.sha256, found.caption.text) == (hashlib.sha256(PHOTO).hexdigest(), CAPTION)


def test_a_placeholder_takes_no_neighbours_source_and_no_counter(content):
    first = figure(f"<picture><source srcset=big.jpg>{IMAGE}</picture>", "")
    counter = "<noscript><img src=count.png width=1 height=1></noscript>"
    _, second = content(first + figure(f"<img src='{BLANK}' {SIZE}>{counter}"))
    assert second.url.startswith("data:")


@pytest.mark.parametrize(
    ("written", "text", "credit"),
    [
        ("Window tables cost $12", "Window tables cost $12", None),
        ("Speed for <math><mi>v</mi><mo>&gt;</mo><mfrac><mn>1</mn><mn>2</mn></mfrac></math> only", "Speed for v>1/2 only", None),
        ("The curve <math><semantics><msup><mi>x</mi><mn>2</mn></msup><annotation>x^{2}</annotation></semantics></math>.", "The curve x^2.", None),
        ("<ruby>発射<rp>(</rp><rt>はっしゃ</rt><rp>)</rp></ruby>を待つ<ruby>機体<rt>きたい</rt></ruby>", "発射を待つ機体", None),
        (f"{CAPTION}<sup><a href=#note-3>[3]</a></sup>", CAPTION, None),
        ("A pad of 40 m<sup>2</sup>", "A pad of 40 m2", None),
        (f"{CAPTION}<span style='visibility: hidden'>Sign in to go on</span>", CAPTION, None),
        (f"{CAPTION} <a href=big.jpg>Open original image</a>", CAPTION, None),
        (f"{CAPTION} <small>Ana Silva</small>", CAPTION, "Ana Silva"),
        ("A rocket on its pad <span class=author>Ana Silva</span>", "A rocket on its pad", "Ana Silva"),
        (f"{CAPTION}<span><span>Credit...</span><span>Ana Silva</span></span>", CAPTION, "Ana Silva"),
        (f"{CAPTION} <span class=credit>Ana Silva</span> /<span>Daily Post</span>", CAPTION, "Ana Silva /Daily Post"),
        ("The pad at <a href=/cape>Cape Canaveral</a>", "The pad at Cape Canaveral", None),
        ("<span class=credit>Ana Silva</span>", None, "Ana Silva"),
        ("<b>Source</b>Ana Silva", None, "Ana Silva"),
        ("Ana Silva/REUTERS", None, "Ana Silva/REUTERS"),
    ],
)  # fmt: skip
def test_a_caption_reads_as_it_is_drawn_and_its_credit_stands_apart(content, written, text, credit):
    (found,) = content(figure(caption=written))
    assert (found.caption and found.caption.text, found.credit) == (text, credit)


def test_a_credit_may_stand_in_the_tooltip(content):
    (found,) = content(figure(IMAGE.replace(">", " title='The pad | Photo: Ana Silva'>")))
    assert found.caption.credit == "Ana Silva"


@pytest.mark.parametrize(
    "body",
    [
        f"<div>{IMAGE}<p><a href=big.jpg>See the original photo »</a></p></div>",
        f"{IMAGE}<table><caption>Launches by year</caption><tr><td>2019<td>21</table>",
        f"{IMAGE}<figure><figcaption>Listing 2: The countdown</figcaption><pre>count(10)</pre></figure>",
        f"<div>{IMAGE}<span class=icon-play></span><time>2:34</time><div>How the launch was called off</div></div>",
        f"<div>{IMAGE}<div>How the launch was called off | 2:34 min</div></div>",
        f"<div>{IMAGE}<div>By Ana Silva, Editor</div></div>",
        f"<div>{IMAGE}<div>Terms of use and contact © 2009–2026 Orbit News Ltd</div></div>",
        f"<div>{IMAGE}<div>Made in Lisbon. © Orbit News. All rights reserved.</div></div>",
    ],
)
def test_other_text_beside_an_image_is_no_caption(content, body):
    assert [image.caption for image in content(body)] == [None]


@pytest.mark.parametrize(
    "card",
    [
        "<a href=/next><figure>@<figcaption>#</figcaption></figure></a>",
        "<div><a href=/next>@</a><div class=caption>Space</div><a href=/next>#</a></div>",
        "<div>@<h3><a href=/next>#</a></h3></div>",
    ],
)
def test_a_teaser_is_called_one(content, card):
    (found,) = content(card.replace("@", IMAGE).replace("#", "Why the launch failed"))
    assert (found.caption, found.summary) == (None, "Leads to “Why the launch failed”.")


def test_a_captions_link_to_where_its_image_leads_makes_no_teaser(content):
    link = "<a href=https://photos.example/7>"
    (found,) = content(figure(f"{link}{IMAGE}</a>", f"{link}A rocket on its pad</a>, seen at dusk"))
    assert (found.caption.text, found.teaser) == ("A rocket on its pad, seen at dusk", None)


@pytest.mark.parametrize("rule", ["html { visibility: hidden }", "body { display: none }", "#all { display: none }"])  # fmt: skip
def test_a_page_that_is_hidden_until_its_script_runs_is_shown(content, rule):
    (found,) = content(f"<style>{rule}</style>{figure()}")
    assert found.caption.text == CAPTION


def test_what_only_the_browser_can_decode_is_taken_as_it_draws_it(opener, engine, models, tmp_path):
    cat = photo_bytes("chelsea.png")
    (tmp_path / "cut.png").write_bytes(cat[: len(cat) * 9 // 10])
    (tmp_path / "page.html").write_text(figure("<img src=cut.png>", "At home"))
    with opener.open(str(tmp_path / "page.html")) as opened:
        (image,) = describe_open_page(engine, "", opened, Request()).images
    assert (image.problem, " cat" in image.summary) == (None, True)
