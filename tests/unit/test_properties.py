import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cutline.page import geometry
from cutline.page.credits import split_credit
from cutline.page.figures import Figures
from cutline.page.markup import read_html
from cutline.page.referring import may_refer, references_in
from cutline.page.snapshot import Snapshot, Style
from tests.support import PROSE, bare_description

FRAGMENTS = [
    *(f"<{t}>" for t in ["div", "p", "figure", "figcaption", "table", "tr", "td", "li", "h2", "span", "svg", "title", "video", "noscript", "template", "br", "hr"]),
    *(f"</{t}>" for t in ["div", "p", "figure", "figcaption", "td", "a", "svg", "span", "template", "body", "html"]),
    '<img src="a.jpg" width="400" height="300">', "<img>", '<img aria-labelledby="x" src="//[">',
    '<a href="#x">', '<a href="/b">', '<div id="x" class="caption">', '<div style="background:url(b.png)">',
    "Figure 1: a cat (left) and a dog (right)", "See the second photo below, and Figure 1b. ",
    "Clockwise from top left: a, b", "Photo: A. Lee", "pictured left ", " ", "\x00", "&amp", PROSE,
]  # fmt: skip
pages = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)
boxes = st.tuples(*[st.integers(-50, 900)] * 2, *[st.integers(0, 500)] * 2)
phrases = st.lists(
    st.sampled_from(
        [
            "the",
            "this",
            "photo",
            "pictures",
            "below",
            "above",
            "left",
            "right",
            "on",
            "top",
            "row,",
            "second",
            "Figure",
            "Fig.",
            "2b",
            "(",
            ")",
            "shown",
            "and",
            "İ",
            ".",
        ]
    ),
    max_size=12,
).map(" ".join)


def check_figures(snapshot):
    figures = Figures(snapshot)
    assert len(figures.all) == len(snapshot.pictures)
    for figure in figures.all:
        assert all(text for _, text in figures.context_of(figure, bare_description()).texts)
        assert all(mention.phrase in mention.text for mention in figure.mentions)
        if figure.caption:
            assert figure.is_content
            assert figure.caption.text
            assert 0.5 <= figure.caption.confidence <= 1


@given(pages)
def test_any_markup_gives_a_valid_snapshot_and_sound_figures(html):
    snapshot = read_html(html, "https://example.org/")
    snapshot.validate()
    assert msgspec.json.decode(msgspec.json.encode(snapshot), type=Snapshot) == snapshot
    check_figures(snapshot)


@given(pages, st.data())
def test_any_layout_gives_sound_figures(html, data):
    snapshot = read_html(html, "https://example.org/")
    snapshot.styles = [
        Style(inline, False, 14, False, False, "", "", False) for inline in (False, True)
    ]
    for node in snapshot.nodes:
        node.box, node.style = data.draw(st.none() | boxes), data.draw(st.integers(-1, 1))
    check_figures(snapshot)


@given(pages, pages)
def test_a_grafted_frame_leaves_a_valid_snapshot(outer, inner):
    page, frame = read_html(f"<iframe></iframe>{outer}", ""), read_html(inner, "")
    host = next(n for n, node in enumerate(page.nodes) if node.tag == "iframe")
    whole = page.graft(frame, host)
    whole.validate()
    tags = [s.nodes[p.node].tag for s in (frame, page) for p in s.pictures]
    assert [whole.nodes[p.node].tag for p in whole.pictures] == tags


@given(boxes, boxes)
def test_the_gap_is_the_same_from_both_sides(first, second):
    (there, gap), (back, same_gap) = (
        geometry.bearing(first, second),
        geometry.bearing(second, first),
    )
    assert gap == same_gap >= 0
    assert (there == "over") == (back == "over")


@given(st.lists(boxes, max_size=12))
def test_rows_hold_every_box_once(some):
    assert sorted(n for row in geometry.rows(some) for n in row) == list(range(len(some)))


@given(st.lists(boxes, max_size=12), boxes)
def test_tiles_miss_no_neighbour(some, probe):
    near = geometry.Tiles((box, n) for n, box in enumerate(some)).near(probe, 50)
    assert {n for n, box in enumerate(some) if min(geometry.overlaps(box, probe)) >= -50} <= set(
        near
    )


@given(phrases)
def test_the_quick_filter_passes_every_reference(text):
    for reference in references_in(text):
        assert 0 <= reference.start < reference.end <= len(text)
        assert may_refer(["", text, "plain"]) == [1]


@given(st.text("ab APhot:©()/|.", max_size=60))
def test_splitting_a_credit_invents_nothing(text):
    assert all(part in text for part in split_credit(text))


@pytest.mark.parametrize("parents", [[0], [-1, -1], [-1, 2, 0], [-1, 0, 0, 1]])
def test_a_snapshot_that_is_no_tree_is_refused(parents):
    nodes = [[parent, "div", "", {}] for parent in parents]
    with pytest.raises(ValueError, match="node"):
        msgspec.convert({"url": "", "nodes": nodes, "pictures": []}, Snapshot).validate()


@settings(max_examples=60)
@given(
    st.integers(0, 3000),
    st.integers(0, 3000),
    st.integers(20, 200),
    st.sampled_from(["above", "below"]),
)
def test_a_pointing_phrase_means_the_same_wherever_the_page_lies(left, top, gap, word):
    html = f"<img src=a.jpg><p>The photo {word} shows a barn owl.</p><img src=b.jpg>"
    snapshot = read_html(html, "https://example.org/")
    snapshot.styles = [Style(False, False, 16, False, False, "", "", False)]
    rows = {"a.jpg": (0, 300), None: (300 + gap, 20), "b.jpg": (320 + 2 * gap, 300)}
    for node in snapshot.nodes:
        y, height = (
            rows[node.attributes.get("src")] if node.tag in ("img", "p", "#text") else (0, 1100)
        )
        node.box, node.style = (left, top + 200 + y, 500, height), 0
    upper, lower = (bool(f.mentions or f.caption) for f in Figures(snapshot).all)
    assert (upper, lower) == (word == "above", word == "below")
