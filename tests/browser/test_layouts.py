"""Captions that only layout and type give away."""

import pytest

OWL, FOX, HARE = "An owl at dusk", "A fox in the snow", "A hare by the road"
LAYOUTS = {
    "below": (f"<div>{{a}}<div class=s>{OWL}</div></div>", [OWL]),
    "below, with no wrapper": (f"{{a}}<p class=s style='margin-top:4px'>{OWL}</p>", [OWL]),
    "in italics after a line break": (f"<p align=center>{{a}}<i>{OWL}</i></p>", [OWL]),
    "above": (f"<div><div class=s>{OWL}</div>{{a}}</div>", [OWL]),
    "above and numbered": (f"<p><b>Figure 2. {OWL}</b></p>{{a}}", [f"Figure 2. {OWL}"]),
    "beside": (f"<div class=row>{{a}}<div class=s>{OWL}</div></div>", [OWL]),
    "on the image": (
        "<div style='position:relative;width:380px'>{a}<div class=s style='position:absolute;"
        f"bottom:0;padding:6px;background:#000a;color:#fff'>{OWL}</div></div>",
        [OWL],
    ),
    "floated": (
        f"<div style='float:right;margin:8px'>{{a}}<div class=s>{OWL}</div></div>{{prose}}",
        [OWL],
    ),
    "first in the document, drawn below": (
        f"<div style='display:flex;flex-direction:column-reverse'><div class=s>{OWL}</div>{{a}}</div>",
        [OWL],
    ),
    "a grid whose captions are in reverse": (
        "<div style='display:grid;grid-template-columns:380px 380px;gap:4px 20px'>{a}{b}"
        f"<div class=s style='order:2'>{FOX}</div><div class=s style='order:1'>{OWL}</div></div>",
        [OWL, FOX],
    ),
    "a layout table": (
        f"<table><tr><td>{{a}}<td>{{b}}<tr><td class=s>{OWL}<td class=s>{FOX}</table>",
        [OWL, FOX],
    ),
    "stacked, each above": (
        "".join(
            f"<div style='margin:30px 0'><div class=s>{c}</div>{{{n}}}</div>"
            for n, c in zip("abc", (OWL, FOX, HARE), strict=True)
        ),
        [OWL, FOX, HARE],
    ),
    "stacked, the middle one without": (
        f"{{a}}<p class=s style='margin:4px 0 30px'>{OWL}</p>{{b}}<br>{{c}}<p class=s style='margin:4px 0'>{HARE}</p>",
        [OWL, None, HARE],
    ),
    "one for two": (
        f"<div><div class=row>{{a}}{{b}}</div><div class=s>{OWL}</div></div>",
        [OWL, OWL],
    ),
    "split by inline markup": (
        "<div>{a}<div class=s>An <b>o</b>wl <a href=/x>at</a> dusk</div></div>",
        [OWL],
    ),
    "in Japanese": (
        "<div>{a}<div class=s>夕暮れの森にいるフクロウ</div></div>",
        ["夕暮れの森にいるフクロウ"],
    ),
    "in Arabic": (
        "<div dir=rtl>{a}<div class=s>بومة عند الغسق في الغابة</div></div>",
        ["بومة عند الغسق في الغابة"],
    ),
    "with a control": (f"<div>{{a}}<div class=s>{OWL} (click to enlarge)</div></div>", [OWL]),
    "after a gallery's button": (
        f"<div>{{a}}<div class=s>View 6 images</div><div class=s>{OWL}</div></div>",
        [OWL],
    ),
    "body text only": ("{a}", [None]),
    "a heading follows": ("{a}<h2>Birds of the north</h2>", [None]),
    "beyond a rule": (f"{{a}}<hr><p class=s>{OWL}</p>", [None]),
    "hidden text": (f"<div>{{a}}<div class=s hidden>{OWL}</div></div>", [None]),
    "for screen readers only": (
        f"<div>{{a}}<span class=s style='position:absolute;width:1px;height:1px;overflow:hidden'>{OWL}</span></div>",
        [None],
    ),
    "a lead-in": ("<p>This is how it looked in the end:</p>{a}", [None]),
    "a price": ("<div>{a}<div class=s>$24.99</div></div>", [None]),
    "teasers": (
        "<div class=row>"
        + "".join(
            f"<a href=/{n}>{{{n}}}<div class=s>{c}</div></a>" for n, c in (("a", OWL), ("b", FOX))
        )
        + "</div>",
        [None, None],
    ),
    "a note in a side column": (
        f"{{a}}<div class=s style='position:absolute;left:0;width:150px'>{OWL}</div>",
        [None],
    ),
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layout(render, name):
    body, expected = LAYOUTS[name]
    assert [image.caption and image.caption.text for image in render(body)] == expected


def test_the_reasons_are_given_in_words(render):
    (image,) = render(LAYOUTS["below"][0])
    assert {"directly below", "smaller type"} <= set(image.caption.clues)


def test_the_pages_own_style_raises_a_doubtful_caption(render):
    def figure(image, text):
        return f"{{{image}}}<p class=s style='margin-top:20px'>{text}</p>{{prose}}"

    alone = render(figure("a", "Dusk"))[0].caption
    among = render(
        figure("a", "Dusk") + figure("b", f"Figure 1: {FOX}") + figure("c", f"Figure 2: {HARE}")
    )[0].caption
    assert among.confidence > (alone.confidence if alone else 0.5)
    assert "set like the page's other captions" in among.clues


@pytest.mark.parametrize(
    ("caption", "parts"),
    [
        ("An owl (left) and a fox (right)", ["An owl", "a fox"]),
        ("A fox (right) and an owl (left) in winter.", ["an owl in winter.", "A fox in winter."]),
        ("Left: an owl. Right: a fox.", ["an owl.", "a fox."]),
        ("Figure 1. (a) An owl; (b) a fox", ["Figure 1. An owl", "Figure 1. a fox"]),
        ("The mayor (left) opens the zoo", ["The mayor (left) opens the zoo"] * 2),
        (
            "Clockwise from top left: an owl, a fox, a hare and a vole",
            ["an owl", "a fox", "a vole", "a hare"],
        ),
    ],
)
def test_a_shared_caption_gives_each_image_its_part(render, caption, parts):
    images = "{a}{b}{c}{d}"[: 3 * len(parts)]
    found = render(
        f"<figure style='margin:0'><div class=row>{images}</div><figcaption>{caption}</figcaption></figure>"
    )
    assert [image.caption.text for image in found] == parts
