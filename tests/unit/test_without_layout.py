"""The page stage on HTML alone."""

import pytest

from cutline import SourceError
from cutline.page.markup import read_html
from cutline.page.snapshot import MAX_PICTURES
from tests.support import PROSE, bare_description, figures_without_layout

CAPTION = "Boats in the harbour at dawn"
IMAGE = '<img src="/media/boats.jpg" width="800" height="500">'


def page(body):
    return figures_without_layout(f"<article>{PROSE}{body}{PROSE}</article>")


@pytest.mark.parametrize(
    "body",
    [
        f"<figure>{IMAGE}<figcaption>{CAPTION}</figcaption></figure>",
        f"<figure><figcaption>{CAPTION}</figcaption>{IMAGE}</figure>",
        f"<FIGURE>{IMAGE}<FIGCAPTION>Boats in <B>the</B> <I>har</I>bour at dawn</FIGURE>",
        f'<div class="wp-caption"><a href="big.jpg">{IMAGE}</a><p class="wp-caption-text">{CAPTION}</p></div>',
        f'<div>{IMAGE}<span itemprop="caption">{CAPTION}</span></div>',
        f"<figure>{IMAGE}<button>Enlarge</button><figcaption>"
        f'<span class="sr-only">Image caption,</span>{CAPTION}</figcaption></figure>',
        f"<figure>{IMAGE}<figcaption><p>{CAPTION}</p><p>{CAPTION}</p></figcaption></figure>",
        f'<img src="b.jpg" aria-describedby="c">{PROSE}<div id="c">{CAPTION}</div>',
        f"<table><caption>{CAPTION}</caption><tr><td>{IMAGE}</table>",
    ],
)
def test_a_caption_is_found(body):
    (figure,) = page(body).all
    assert figure.caption.text == CAPTION


@pytest.mark.parametrize(
    "body",
    [
        IMAGE,
        f'<img src="boats.jpg" alt="{CAPTION}">',
        f"{IMAGE}<h2>The next chapter</h2>",
        f"<figure>{IMAGE}<figcaption>Photo: Ana Silva</figcaption></figure>",
        f'<div><a href="/other">{IMAGE}</a><a href="/other">Ferry fares will rise in May</a></div>',
        f'<div><a href="/other">{IMAGE}<span>Ferry fares will rise in May</span></a></div>',
    ],
)
def test_no_caption_is_made_up(body):
    (figure,) = page(body).all
    assert figure.is_content
    assert figure.caption is None


def test_a_marked_credit_is_kept_apart():
    body = f'<figure>{IMAGE}<figcaption>{CAPTION}<span class="credit">Ana Silva</span></figcaption></figure>'
    caption = page(body).all[0].caption
    assert (caption.text, caption.credit) == (CAPTION, "Ana Silva")
    assert "marked as a caption" in caption.clues


@pytest.mark.parametrize(
    "markup",
    [
        '<img src="data:image/gif;base64,R0lGOD" data-src="/media/boats.jpg" alt="image">',
        '<img src="/img/placeholder.png" data-srcset="/s.jpg 1x, /media/boats.jpg 2x">',
        '<picture><source srcset="/s.jpg, /media/boats.jpg 2x"><img></picture>',
        '<img src="/media/boats.jpg" resource="/wiki/File:Boats.png">',
        '<base href="/media/"><img src="boats.jpg">',
        "<div style=\"background-image: url('/media/boats.jpg')\"></div>",
    ],
)
def test_the_real_address_is_found(markup):
    assert page(markup).all[0].image.url == "https://example.org/media/boats.jpg"


def test_a_lazy_image_and_its_twin_are_one():
    lazy = '<img src="blank.gif" data-src="/media/boats.jpg">'
    found = page(
        f"<figure>{lazy}<noscript>{IMAGE}</noscript><figcaption>{CAPTION}</figcaption></figure>"
    )
    assert [(f.is_content, f.caption and f.caption.text) for f in found.all] == [
        (True, CAPTION),
        (False, None),
    ]


@pytest.mark.parametrize(
    "markup",
    [
        '<header><a href="/"><img src="/brand.png" alt="Example"></a></header>',
        '<img src="https://stats.example/hit" width="1" height="1">',
        '<footer><img src="/icons/share.svg"></footer>',
        '<img src="smile.png" width="16" height="16">',
        '<button><svg viewBox="0 0 9 9"><path d="M0 0"/></svg></button>',
    ],
)
def test_furniture_is_decorative(markup):
    assert not figures_without_layout(f"{markup}<main>{PROSE}</main>").all[0].is_content


def test_a_photo_stays_content_when_repeated_with_an_empty_alt():
    image = '<img src="boats.jpg" alt="" width="800" height="500">'
    assert [figure.is_content for figure in page(f"{image}{PROSE}{image}").all] == [True, True]


def test_indexes_count_the_documents_own_images():
    html = (
        "<img><template><img></template><noscript><img></noscript><video><img></video>"
        '<div><template shadowrootmode="open"><img></template></div><img>'
    )
    pictures = read_html(html, "").pictures
    assert [(p.kind, p.index) for p in pictures] == [
        ("img", 0), ("img", 1), ("video", None), ("img", 2), ("img", None), ("img", 3),
    ]  # fmt: skip


def test_a_neighbouring_cards_words_stay_out():
    cards = "".join(
        f'<li><img src="{n}.jpg" width="300" height="200"><h3>{name}</h3><p>All about {name}.</p></li>'
        for n, name in enumerate(["otters", "herons", "foxes"])
    )
    figures = page(f"<ul>{cards}</ul>")
    assert figures.context_of(figures.all[1], bare_description()).texts == [
        ("context", "herons"),
        ("context", "All about herons."),
    ]


def test_deep_nesting_keeps_the_caption():
    figures = figures_without_layout("<div>" * 400 + f"<figure>{IMAGE}<figcaption>{CAPTION}")
    assert figures.all[0].caption.text == CAPTION
    assert figures_without_layout("<div>" * 20_000 + IMAGE).all[0].is_content


def test_too_many_images_are_refused():
    with pytest.raises(SourceError, match="at most 20,000 images"):
        read_html("<img>" * (MAX_PICTURES + 1), "")
