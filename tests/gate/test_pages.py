"""Each folder in `pages` has a page, `source.html`, and what Cutline is to say of it, `expected.json`.

`options.json` holds further arguments of `cutline.describe`. After a change that is meant, write the
expected records again and read their diff:

python -m tests.gate.test_pages
"""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import cutline
from cutline.render.locale import UNREMARKABLE
from tests.support import bar_chart, photo_bytes

FOLDERS = sorted(Path(__file__).with_name("pages").iterdir())
PHOTOS = "astronaut.png camera.png chelsea.png coffee.png coins.png logo.png motorcycle_left.png rocket.jpg"


def write_images(folder):
    for name in PHOTOS.split():
        (folder / name).write_bytes(photo_bytes(name))
    bar_chart().save(folder / "chart.png")


def stable_part(image):
    """Without what the processor's rounding can tip: weights, regions, background, and wording."""
    caption, facets = image.caption, image.facets
    relations = (r for r in facets.relation if r.object not in UNREMARKABLE and not image.sentence)
    summary = image.summary.replace(f" {image.setting}", "")
    part = {
        "role": image.role,
        "type": image.type,
        "caption": caption and caption.text,
        "credit": caption and caption.credit,
        "correspondence": caption and caption.correspondence,
        "mentions": [mention.phrase for mention in image.mentions],
        "summary": summary.partition(": ")[0] if image.sentence else summary,
        "text": image.text,
        "problem": image.problem,
        "boxes": sorted(thing.label for thing in image.objects),
        "relation": sorted(f"{r.subject} | {r.predicate} | {r.object}" for r in relations),
    }
    for name in ("object", "scene", "abstract"):
        terms = (term for term in getattr(facets, name) if term.label not in UNREMARKABLE)
        part[name] = dict(sorted((term.label, " ".join(term.evidence)) for term in terms))
    return {name: value for name, value in part.items() if value}


def described(folder, site):
    given = folder / "options.json"
    options = {"render": False, **(json.loads(given.read_bytes()) if given.exists() else {})}
    page = cutline.describe(shutil.copy(folder / "source.html", site), **options)
    return [stable_part(image) for image in page.images]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_page_gives_its_expected_record(folder, tmp_path, models):
    write_images(tmp_path)
    assert described(folder, tmp_path) == json.loads((folder / "expected.json").read_bytes())


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        write_images(Path(scratch))
        for case in FOLDERS:
            record = json.dumps(described(case, scratch), indent=2, ensure_ascii=False)
            (case / "expected.json").write_text(f"{record}\n", "utf-8")
