"""Caption F1, credits and role accuracy, cross-validated by site, beside two baselines.

python -m tests.benchmarks.captions DATA_FOLDER
"""

import sys
import zlib
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from cutline.page.figures import Figures
from cutline.page.layout import Layout
from cutline.page.site import LEAST_REPEATS, placements, profile_of
from cutline.page.weights import ModeWeights, fitted_model
from models.fit_page_clues import GENERATED, fit_model, read_pages
from models.labelled_pages import RIGHT, agreement, holds

FOLDS = 5


def cutline(page, model):
    return [
        (
            figure.is_content,
            figure.caption
            and (figure.caption.text, figure.caption.credit, figure.caption.confidence),
        )
        for figure in Figures(page.snapshot, model=model).all
    ]


def without_relaxation(page, model):
    """Each candidate keeps the score of its first look."""
    unchanged = dict.fromkeys(model.second_look.drawn, 0) | {"first_look": 1}
    return cutline(page, replace(model, second_look=ModeWeights(unchanged, unchanged)))


def baseline(text_nodes):
    """Takes an image for content unless it is known to be small."""

    def describe(page, _):
        layout = Layout(page.snapshot, fitted_model().role, asked=None)
        found = []
        for image in layout.images:
            is_content = min(image.width or 99, image.height or 99) >= 50
            text = layout.blocks.text(text_nodes(layout, image)) if is_content else ""
            found.append((is_content, (text, None, 1) if text else None))
        return found

    return describe


def figcaption(layout, image):
    tree = layout.tree
    figure = next((n for n in tree.ancestors(image.node) if tree.nodes[n].tag == "figure"), None)
    inside = range(figure, tree.ends[figure]) if figure else ()
    caption = next((n for n in inside if tree.nodes[n].tag == "figcaption"), None)
    return (
        [n for n in range(caption, tree.ends[caption]) if tree.nodes[n].tag == "#text"]
        if caption
        else []
    )


def next_block(layout, image):
    number = layout.blocks.first_after(image.node)
    return layout.blocks.all[number].pieces if number < len(layout.blocks.all) else []


METHODS = {
    "Cutline": cutline,
    "no relaxation": without_relaxation,
    "figcaption": baseline(figcaption),
    "next block": baseline(next_block),
}


def print_site_gain(pages):
    """Role accuracy on sites of several pages, with each page alone and with its site's profile."""
    sites, counts = defaultdict(list), defaultdict(Counter)
    for page in (page for page in pages if page.site != GENERATED):
        sites[page.collection, page.site].append(page)
    for own in (own for own in sites.values() if len(own) >= LEAST_REPEATS):
        found = Counter(one for page in own for one in set(placements(page.snapshot)))
        for page, site in product(own, (None, profile_of(found, len(own)))):
            figures = Figures(page.snapshot, site=site or ()).all
            right = sum(
                figures[n].is_content == (x.role == "content") for n, x in page.labels.items()
            )
            counts[page.collection]["alone" if site is None else "with its site"] += right
            counts[page.collection]["images"] += len(page.labels) * (site is None)
    for collection, c in sorted(counts.items()):
        print(f"{collection:18} roles right: {dict(c)}")


def main(data):
    pages = read_pages(data)
    print_site_gain(pages)
    counts, outcomes = defaultdict(Counter), []
    folds = [
        -1 if page.site == GENERATED else zlib.crc32(page.site.encode()) % FOLDS for page in pages
    ]
    for held_out in range(FOLDS):
        model = fit_model(
            [page for page, fold in zip(pages, folds, strict=True) if fold != held_out]
        )
        for page in (page for page, fold in zip(pages, folds, strict=True) if fold == held_out):
            for name, method in METHODS.items():
                found = method(page, model)
                for number, label in page.labels.items():
                    is_content, caption = found[number]
                    is_right = bool(caption) and agreement(*caption[:2], label) >= RIGHT
                    counts[page.collection, name].update(
                        right=int(is_right),
                        given=int(bool(caption)),
                        true=int(bool(label.caption)),
                        roles=int(is_content == (label.role == "content")),
                        images=1,
                        credits=int(has_credit := bool(label.caption and label.credit)),
                        credited=int(
                            has_credit and bool(caption) and holds(caption[1], label.credit)
                        ),
                    )
                    if name == "Cutline" and caption:
                        outcomes.append((caption[2], is_right))
    for (collection, name), c in sorted(counts.items()):
        f1 = 2 * c["right"] / (c["given"] + c["true"])
        print(
            f"{collection:18} {name:14} caption F1 {f1:.3f}  role accuracy {c['roles'] / c['images']:.3f}"
            f"  credits {c['credited']} of {c['credits']}"
        )
    confidence, right = np.array(outcomes).T
    for low, high in ((0.5, 0.8), (0.8, 0.95), (0.95, 1.01)):
        band = (low <= confidence) & (confidence < high)
        print(
            f"mean confidence {confidence[band].mean():.2f}: {right[band].mean():.2f} of {band.sum()} right"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
