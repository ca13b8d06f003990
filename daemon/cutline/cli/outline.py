"""A description as labelled lines of plain text, for the terminal and the report."""

from collections import Counter
from collections.abc import Iterator

from cutline.fusion.english import plural
from cutline.records import Description, Evidence, PageDescription, Term

_FACET_NAMES = {"object": "Objects", "scene": "Scene", "perceptual": "Looks", "abstract": "About"}

Entry = tuple[str, str]
"""A statement, and a note on where it comes from."""
Row = tuple[str, list[Entry]]


def worth_showing(page: PageDescription) -> dict[int, Description]:
    """The content images by position, each once: a lazy image often has a twin in <noscript>."""
    first: dict[object, int] = {}
    for position, image in enumerate(page.images):
        if image.role == "content":
            address = image.url if image.url and not image.url.startswith("data:") else position
            first.setdefault(
                (image.sha256 or address, image.caption and image.caption.text), position
            )
    return {position: page.images[position] for position in first.values()}


def rows(image: Description) -> list[Row]:
    return [*_in_sentences(image), *_in_terms(image)]


def _in_sentences(image: Description) -> Iterator[Row]:
    if image.answer:
        yield "Answer", [(image.answer, "the model's guess")]
    if image.sentence:
        yield "Sentence", [(image.sentence, "pixels")]
    if caption := image.caption:
        yield "Caption", [(caption.text, f"{caption.confidence:.0%}: {', '.join(caption.clues)}")]
        if caption.credit:
            yield "Credit", [(caption.credit, "")]
    if image.alt and image.alt.strip():
        yield "Alt", [(image.alt.strip(), "")]
    for mention in image.mentions[:3]:
        yield "Mention", [(mention.text, "")]
    if image.text:
        yield "Text", [(image.text.replace("\n", " / "), "")]


def _in_terms(image: Description) -> Iterator[Row]:
    for facet, name in _FACET_NAMES.items():
        if terms := getattr(image.facets, facet):
            yield (
                name,
                [(_worded(t), "" if facet == "perceptual" else _source(t.evidence)) for t in terms],
            )
    if relations := image.facets.relation:
        yield (
            "Relations",
            [(f"{r.subject} – {r.predicate} – {r.object}", _source(r.evidence)) for r in relations],
        )
    if labelled := [region for region in image.regions if region.label]:
        yield (
            "Regions",
            [
                (region.label or "", ", ".join(["subject"] * region.subject + region.colours))
                for region in labelled
            ],
        )
    if image.objects:
        boxes = Counter(thing.label for thing in image.objects)
        yield "Boxes", [(label, f"{n} boxes" if n > 1 else "") for label, n in boxes.items()]
    if image.problem:
        yield "Problem", [(image.problem, "")]


def _worded(term: Term) -> str:
    noun = plural(term.label) if (term.count or 0) > 1 else term.label
    return " ".join([*([str(term.count)] if term.count else []), *term.attributes, noun])


def _source(evidence: list[Evidence]) -> str:
    return " + ".join(evidence)
