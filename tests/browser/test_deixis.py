"""Prose that points at images. Each case gives the positions of those that it means."""

import pytest

PAIR = "<div class=row>{a}{b}</div>"
GRID = "<div class=row>{a}{b}{c}{d}{e}{f}</div>"
LEFT, RIGHT = (
    f"<div style='float:{side};margin:0 12px'>{{{n}}}</div>"
    for side, n in (("left", "a"), ("right", "b"))
)
FIGURES = (
    "<figure id=owl>{a}<figcaption>Figure 1: An owl</figcaption></figure>{prose}"
    "<figure><div class=row>{b}{c}</div><figcaption>Figure 2: Foxes</figcaption></figure>{prose}"
)
CASES = [
    ("{a}<p>@</p>{b}", "As the photo below shows, it rained.", [1]),
    ("{a}<p>@</p>{b}", "The chart above tells another story.", [0]),
    ("{a}<p>@</p>{b}", "Look at the following diagram before you start.", [1]),
    ("{a}<p>@</p>{b}", "The mayor, pictured above, said nothing.", [0]),
    ("<p>@</p>{a}{prose}{b}", "The old pier (below) has gone.", [0]),
    ("<p>@</p>{prose}{a}{prose}{b}", "The map below marks the route.", [0]),
    (f"{LEFT}{RIGHT}<p>@</p><br clear=all>", "The mayor, pictured left, said nothing.", [0]),
    (f"{LEFT}{RIGHT}<p>@</p><br clear=all>", "The photo on the right is newer.", [1]),
    (f"<p>@</p>{PAIR}", "Compare the right picture below with your own.", [1]),
    (f"{PAIR}<p>@</p>", "The left image is the sharper.", [0]),
    (f"{PAIR}<p>@</p>", "The photo on the right is newer.", [1]),
    (f"{PAIR}<p>@</p>", "The photos above were taken in May.", [0, 1]),
    (f"{PAIR}<p>@</p>", "The second image shows the damage.", [1]),
    (
        "<div class=row style='flex-direction:row-reverse'>{a}{b}</div><p>@</p>",
        "The left image is the sharper.",
        [1],
    ),
    (f"<p>@</p>{GRID}", "My favourite (top row, middle) came last.", [1]),
    (f"<p>@</p>{GRID}", "The bottom right photo is overexposed.", [5]),
    (
        "<div style='display:flex;flex-direction:column-reverse'>{a}<p>@</p>{b}</div>",
        "See the photo below for more.",
        [0],
    ),
    (f"{FIGURES}<p>@</p>", "It hunts at night, as Figure 1 shows.", [0]),
    (f"{FIGURES}<p>@</p>", "The cub in Fig. 2b is the younger.", [2]),
    (f"{FIGURES}<p>@</p>", "Figures 1 and 2 were drawn by hand.", [0, 1, 2]),
    (f"{FIGURES}<p>@</p>", "We saw <a href=#owl>this bird</a> twice that week.", [0]),
    (f"{FIGURES}<p>@</p>", "Nothing is known of Figure 9 at all.", []),
    ("{a}<p>@</p>{b}", "Nobody is above the law, and that is the right answer.", []),
    ("{a}<p>@</p>", "The photo below has been taken down.", []),
    (
        "<p>@</p><pre>make\nmake install</pre>{prose}{prose}{a}",
        "Build it as shown below, in order.",
        [],
    ),
    ("{a}<p>@</p>", "On the left is the mayor, with her dog.", []),
    ("{a}<p>@</p>", "The third image shows the damage.", []),
]


@pytest.mark.parametrize(
    ("layout", "sentence", "meant"), CASES, ids=[f"{n} {c[1]}" for n, c in enumerate(CASES)]
)
def test_a_phrase_means(render, layout, sentence, meant):
    images = render(
        layout.replace("@", f"The week had been long and the roads were bad. {sentence}"), width=250
    )
    assert [n for n, image in enumerate(images) if image.mentions] == meant


def meant_by(images):
    return [n for n, image in enumerate(images) if image.mentions or image.caption]


REVERSED = "<div class=row style='flex-direction:row-reverse'>{a}{b}</div>"
TRIO, SQUARE = (
    "<div class=row>{a}{b}{c}</div>",
    "<div class=row style='width:520px'>{a}{b}{c}{d}</div>",
)


@pytest.mark.parametrize("line", ["<p>@</p>", "<p class=s>@</p>", "<figcaption>@</figcaption>"])
@pytest.mark.parametrize(
    ("layout", "sentence", "meant"),
    [
        (PAIR, "The right-hand photo shows our barn.", [1]),
        (REVERSED, "The right-hand photo shows our barn.", [0]),
        (TRIO, "The middle image is of the old weir.", [1]),
        (SQUARE, "In the bottom left photo the wheel still turns.", [2]),
        (TRIO, "The first photo from the right shows our barn.", [2]),
        (PAIR, "On the right is our barn.", [1]),
        (TRIO, "The one in the middle shows the weir.", [1]),
        (PAIR, "The left photo shows the weir, and the right photo the barn.", [0, 1]),
    ],
)
def test_a_line_under_several_images_goes_to_those_it_points_at(
    render, line, layout, sentence, meant
):
    assert meant_by(render(f"<figure style='margin:0'>{layout}{line.replace('@', sentence)}</figure>", width=250)) == meant  # fmt: skip


@pytest.mark.parametrize(
    ("language", "layout", "sentence", "meant"),
    [
        ("de", PAIR, "Das rechte Foto zeigt unsere Scheune.", [1]),
        ("de", SQUARE, "Auf dem Bild unten links dreht sich das Rad noch.", [2]),
        ("de", "{a}@{b}", "Wie die folgende Grafik zeigt, hat es geregnet.", [1]),
        ("de", "{a}{prose}@{prose}{b}", "Das Bild oben auf dem Schrank ist alt. Wer im Bild links steht, weiß keiner.", []),
        ("fr", TRIO, "La photo du milieu montre notre grange.", [1]),
        ("fr", "{a}@{b}", "Comme le montre l’image ci-dessus, il a plu.", [0]),
        ("es", REVERSED, "La foto de la izquierda muestra el granero.", [1]),
        ("es", SQUARE, "En la imagen superior derecha gira la rueda.", [1]),
        ("it", "{a}@{b}", "Come mostra la foto qui sotto, ha piovuto.", [1]),
        ("it", "{a}{prose}@{prose}{b}", "Ha messo la foto sotto il letto e se n’è andata.", []),
        ("pt-BR", PAIR, "A imagem à direita mostra o celeiro.", [1]),
        ("nl", PAIR, "Op de linkerfoto staat onze schuur.", [0]),
        ("nl", SQUARE, "Op de foto rechtsonder draait het rad nog.", [3]),
    ],
)  # fmt: skip
def test_other_languages_point_too(render, language, layout, sentence, meant):
    layout = (layout if "@" in layout else f"{layout}@").replace("@", f"<p>{sentence}</p>")
    assert meant_by(render(layout, width=250, language=language)) == meant


def test_a_mention_is_its_sentence_and_its_phrase(render):
    (image,) = render(
        "<p>We left early. Dr. Lee took <i>the photo</i> below at noon. Then it rained.</p>{a}"
    )
    assert [(m.text, m.phrase) for m in image.mentions] == [
        ("Dr. Lee took the photo below at noon.", "the photo below")
    ]
