import pytest

from cutline.page.addresses import by_size
from cutline.page.controls import without_controls
from cutline.page.credits import split_credit
from cutline.page.hidden_text import file_name_words, meaningful
from cutline.page.referring import references_in


@pytest.mark.parametrize(
    ("text", "caption", "credit"),
    [
        ("The harbour at dawn. Photo: Ana Silva", "The harbour at dawn.", "Ana Silva"),
        ("The harbour at dawn (AP Photo/Ana Silva)", "The harbour at dawn", "AP Photo/Ana Silva"),
        ("The harbour (Image source: Lee (2019))", "The harbour", "Lee (2019)"),
        ("Der Hafen am Morgen © dpa", "Der Hafen am Morgen", "dpa"),
        (
            "The harbour at dawn. Ana Silva/Getty Images",
            "The harbour at dawn.",
            "Ana Silva/Getty Images",
        ),
        ("The harbour | Photograph by Ana Silva", "The harbour", "Ana Silva"),
        ("朝の港（Ｃ）共同通信社", "朝の港", "共同通信社"),
        ("Photo: Ana Silva", "", "Ana Silva"),
        ("With Jo B. Lee. | Ana Silva/PA", "With Jo B. Lee.", "Ana Silva/PA"),
        (
            "At sea. Ana Silva/PA Images via Getty Images",
            "At sea.",
            "Ana Silva/PA Images via Getty Images",
        ),
        ("(The Daily Post)", "", "The Daily Post"),
        ("anasilva - stock.adobe.com", "", "anasilva - stock.adobe.com"),
        ("Boats at dawn. Ana Silva via REUTERS", "Boats at dawn.", "Ana Silva via REUTERS"),
        ("Boats at dawn. (Ana Silva/The Daily Post)", "Boats at dawn.", "Ana Silva/The Daily Post"),
        ("Boats at dawn. ANA SILVA / Daily Post", "Boats at dawn.", "ANA SILVA / Daily Post"),
        ("Boats at dawn [Ana Silva/AFP]", "Boats at dawn", "Ana Silva/AFP"),
        ("Boats at dawn – picture by Ana Silva", "Boats at dawn", "Ana Silva"),
        ("Barcos al alba. EFE/ A.M. Silva", "Barcos al alba.", "EFE/ A.M. Silva"),
        ("Veneitä aamulla. Kuva: Ana Silva", "Veneitä aamulla.", "Ana Silva"),
        ("Łodzie o świcie Fot. Ana Silva", "Łodzie o świcie", "Ana Silva"),
        ("Лодки на рассвете. Фото: ТАСС", "Лодки на рассвете.", "ТАСС"),
        ("قوارب عند الفجر (الأناضول)", "قوارب عند الفجر", "الأناضول"),
        ("새벽에 배들이 떠 있다. 김민수 기자", "새벽에 배들이 떠 있다.", "김민수 기자"),
        ("清晨的港口。新华社记者 王明 摄", "清晨的港口。", "新华社记者 王明 摄"),
        ("Boats at dawn. Ana Silva for The Post", "Boats at dawn.", "Ana Silva for The Post"),
        ("Boten bij dageraad. Beeld Ana Silva", "Boten bij dageraad.", "Beeld Ana Silva"),
        ("Barche all’alba (foto Ansa)", "Barche all’alba", "foto Ansa"),
        ("Ana Silva / Hafenblatt", "", "Ana Silva / Hafenblatt"),
        ("(Ana Silva/AP) Boats lie at anchor.", "Boats lie at anchor.", "Ana Silva/AP"),
        ("© Ana Silva | Boats lie at anchor", "Boats lie at anchor", "Ana Silva"),
        ("ana77/E+/Getty Images", "", "ana77/E+/Getty Images"),
        *(
            (text, text, "")
            for text in (
                "The harbour of Erie, PA",
                "The Getty Villa",
                "Sunset. Lake Como",
                "The crew. From left: Ana Silva, Bo Lee",
                "The harbour at dawn. (File photo)",
                "The harbour at dawn (Lisbon)",
                "AC/DC",
                "A poster. Vote for Pedro",
                "Oil Paints for Beginners",
                "The film’s poster. Picture Perfect",
                "(Top Left) Boats lie at anchor.",
                "A live show by AC/DC",
                "The winners. Ana Silva and Bo Lee.",
                "The harbour. Lisbon, 1923",
            )
        ),
        ("She hung a photo by the window", "She hung a photo by the window", ""),
        ("Photo: boats lie in the harbour at dawn", "Photo: boats lie in the harbour at dawn", ""),
        (
            "The mayor (left) greets the crew (centre)",
            "The mayor (left) greets the crew (centre)",
            "",
        ),
    ],
)
def test_a_credit_is_split_off(text, caption, credit):
    assert split_credit(text) == (caption, credit)


@pytest.mark.parametrize(
    "control", ["(click to enlarge)", "Click image for larger version.", "Hide caption"]
)
def test_controls_are_dropped(control):
    assert without_controls(f"The harbour at dawn. {control}") == "The harbour at dawn."


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("northern_woodchuck.gif", "northern woodchuck"),
        ("IMG_0412-redFox-300x200.jpg", "red fox"),
        ("caf%C3%A9-terrace@2x.webp", "café terrace"),
        ("74c9cd9c-f3cf-4ea7-8cee-47415c5c6ebc.jpeg", ""),
        ("Screen-Shot-2016-10-10-at-1.24.35-PM.png", ""),
        ("BMW_X5.jpg", "bmw"),
    ],
)
def test_file_names_become_words(name, words):
    assert file_name_words(name) == words


@pytest.mark.parametrize(
    "alt", ["image", "Image 3", "DSC_0042.JPG", "untitled", " ", "a1b2c3d4", "https://a.example/b"]
)
def test_filler_is_no_alt_text(alt):
    assert meaningful(alt) == ""


@pytest.mark.parametrize("alt", ["BMW", "EY", "A red fox", "港"])
def test_a_short_alt_text_is_kept(alt):
    assert meaningful(alt) == alt


@pytest.mark.parametrize(
    ("srcset", "address"),
    [
        ("a.jpg 480w, b.jpg 960w", "b.jpg"),
        ("a.jpg, b.jpg 2x", "b.jpg"),
        ("/w_100,c_fill/a.jpg 100w,/w_900,c_fill/a.jpg 900w", "/w_900,c_fill/a.jpg"),
        ("a.jpg", "a.jpg"),
        ("", ""),
    ],
)
def test_the_largest_source_is_chosen(srcset, address):
    assert next(iter(by_size(srcset)), "") == address


@pytest.mark.parametrize(
    "text",
    [
        "Nobody is above the law.",
        "That is the right answer.",
        "It is hard to get the right picture of what went on.",
        "He hung the picture above the fireplace.",
        "The first image of a black hole was published in 2019.",
        "Put the chart in the right place.",
        "The map at the top of the hill has faded.",
        "She was last seen right before noon.",
        "Temperatures were shown below zero.",
        "Compare Figure 3 in Smith and Lee.",
        "The big picture is what counts.",
    ],
)
def test_these_words_point_at_nothing(text):
    assert references_in(text) == []
