"""Fits `tables/page-clues.json`.

python -m models.fit_page_clues DATA_FOLDER
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from cutline import folders
from cutline.page.captions import CandidateSet, add_consensus, candidate_sets, weigh
from cutline.page.layout import Layout
from cutline.page.passages import Passages
from cutline.page.weights import ModeWeights, PageModel
from models import clue_priors
from models.choice_model import Choice, Option, fit
from models.generated_pages import write_collection
from models.labelled_pages import LabelledPage, agreement, read_collection

GENERATED = "generated"
# Generated pages teach the layouts that the real ones lack, but should not outvote them. Every
# page is seen with and without layout, the news pages have no style sheets, and the bare and styled
# pages are twins.
_IMPORTANCE = {
    "news, no layout": 1.0,
    "news": 0.2,
    "styled": 0.7,
    "bare": 0.7,
    "styled, no layout": 0.3,
    "bare, no layout": 0.15,
    GENERATED: 0.3,
    f"{GENERATED}, no layout": 0.15,
}
_SAME_PASSAGE = 0.5


def read_pages(data: Path) -> list[LabelledPage]:
    pages: list[LabelledPage] = []
    with TemporaryDirectory() as scratch:
        generated = write_collection(Path(scratch, GENERATED))
        for folder in (*(data / "pages" / name for name in ("news", "styled", "bare")), generated):
            pages += read_collection(folder, render=True) + read_collection(folder, render=False)
    return pages


def fit_model(pages: list[LabelledPage]) -> PageModel:
    role = fit([choice for page in pages for choice in _role_choices(page)], clue_priors.ROLE)
    layouts = [Layout(page.snapshot, role, asked=None) for page in pages]
    sets = [candidate_sets(layout, Passages(layout)) for layout in layouts]

    def fit_captions(priors: dict[str, float]) -> ModeWeights:
        labelled = zip(pages, sets, strict=True)
        return fit([choice for pair in labelled for choice in _caption_choices(*pair)], priors)

    first_look = fit_captions(clue_priors.FIRST_LOOK)
    for of_page in sets:
        weigh(of_page, first_look)
        add_consensus(of_page)
    return PageModel(role, first_look, fit_captions(clue_priors.SECOND_LOOK))


def _role_choices(page: LabelledPage) -> Iterator[Choice]:
    layout = Layout(page.snapshot, ModeWeights({}, {}), asked=None)
    for number, label in page.labels.items():
        image = layout.images[number]
        if layout.roles.obvious_role(image) is None:
            option = Option(layout.roles.strengths(image), bool(image.box), label.role == "content")
            yield Choice([option], _IMPORTANCE[page.collection])


def _caption_choices(page: LabelledPage, sets: list[CandidateSet]) -> Iterator[Choice]:
    for rivals in sets:
        if label := page.labels.get(rivals[0].image.number):
            options = [
                Option(
                    c.strengths,
                    drawn=bool(c.bearing),
                    right=agreement(c.passage.text, c.passage.credit, label) >= _SAME_PASSAGE,
                )
                for c in rivals
            ]
            yield Choice(options, _IMPORTANCE[page.collection])


if __name__ == "__main__":
    model = fit_model(read_pages(Path(sys.argv[1])))
    table = folders.table("page-clues.json")
    table.write_bytes(msgspec.json.format(msgspec.json.encode(model), indent=1) + b"\n")
