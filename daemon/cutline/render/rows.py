"""A description as named rows: all of it for the terminal and the report, less for the card."""

from collections import Counter
from collections.abc import Callable
from typing import get_args

from msgspec.structs import replace

from cutline.language.inflection import capitalised, plural
from cutline.records import (
    Answer,
    Description,
    Evidence,
    FacetName,
    Item,
    PageDescription,
    Row,
    Term,
    UsedDescriber,
    View,
)
from cutline.render.details import LONGEST_TEXT
from cutline.render.locale import ANSWER_SOURCES, ROWS, SOURCES, say
from cutline.render.quotes import told_text
from cutline.render.summary import headline


def worth_showing(page: PageDescription) -> dict[int, Description]:
    """The content images by position, each once: a page may hold one for each size of screen."""
    first: dict[object, int] = {}
    for position, image in enumerate(page.images):
        if image.role == "content":
            address = image.url if image.url and not image.url.startswith("data:") else position
            key = image.sha256 or address, image.caption and image.caption.text
            first.setdefault(key, position)
    return {position: page.images[position] for position in first.values()}


def all_rows(image: Description) -> list[Row]:
    caption, boxes = image.caption, Counter(thing.label for thing in image.objects)
    reasons = f"{caption.confidence:.0%}: {', '.join(caption.clues)}" if caption else ""
    return _rows(
        answer=[Item(image.answer or "", ANSWER_SOURCES.get(image.answered_by or "", ""))],
        sentence=[Item(image.sentence or "", _credit(image.describer) or "pixels")],
        details=[Item(_without_text(image))],
        notice=[Item(image.notice or "")],
        caption=[Item(caption.text, reasons)] if caption else [],
        credit=[Item(image.credit or "")],
        teaser=[Item(image.teaser or "")],
        embedded=[Item(image.embedded or "")],
        alt=[Item((image.alt or "").strip())],
        mentions=[Item(mention.text) for mention in image.mentions[:3]],
        text=[_text(image)],
        **_facets(image, " + ".join, "–"),
        regions=[
            Item(region.label or "", ", ".join([say("subject")] * region.subject + region.colours))
            for region in image.regions
        ],
        objects=[Item(label, say("box_count", count=n) * (n > 1)) for label, n in boxes.items()],
        problem=[Item(image.problem or "")],
    )


def view_of(image: Description) -> View:
    caption, facets = image.caption, _facets(image, _main_sources, "·")
    credit = say("credit", credit=caption.credit) if caption and caption.credit else ""
    rows = _rows(
        caption=[Item(caption.text, credit, "quote")] if caption else [],
        credit=[] if caption else [Item(image.credit or "", kind="quote")],
        teaser=[Item(image.teaser or "", kind="quote")],
        mentions=[Item(mention.text, kind="quote") for mention in image.mentions[:2]],
        text=[_text(image)],
        details=[Item(_without_text(image), kind="text")],
        **facets | {"relation": facets["relation"][:3]},
    )
    note = image.notice or (image.describer and f"{capitalised(_credit(image.describer))}.") or ""
    brief = [image.summary, note]
    lists = _rows(**_facets(image, _main_sources, ""))
    more = [f"{row.name}: {', '.join(item.text for item in row.items)}." for row in lists]
    spoken = (
        " ".join(filter(None, parts)) for parts in (brief, [*brief, image.details or "", *more])
    )
    problem = say("not_seen", problem=image.problem) if image.problem else ""
    return View(headline(image), note, rows, problem, *spoken)


def with_note(answer: Answer) -> Answer:
    parts = [ANSWER_SOURCES.get(answer.answered_by or ""), _credit(answer.describer)]
    source = capitalised(", ".join(filter(None, parts)))
    return replace(answer, note=" ".join(filter(None, [answer.notice, source and f"{source}:"])))


def _credit(describer: UsedDescriber | None) -> str:
    if describer is None:
        return ""
    form = "written_on_host" if describer.host else "written_by"
    return say(form, model=describer.model, host=describer.host)


def _rows(**fields: list[Item]) -> list[Row]:
    rows = (Row(ROWS[name], [x for x in items if x.text]) for name, items in fields.items())
    return [row for row in rows if row.items]


def _facets(
    image: Description, note: Callable[[list[Evidence]], str], mark: str
) -> dict[str, list[Item]]:
    found = {}
    for facet in get_args(FacetName):
        terms: list[Term] = getattr(image.facets, facet)
        noted = ((term, "" if facet == "perceptual" else note(term.evidence)) for term in terms)
        found[facet] = [Item(_counted(t), text, "term", t.regions, t.objects) for t, text in noted]
    joint = f" {mark} " if mark else " "
    found["relation"] = [
        Item(joint.join([r.subject, r.predicate, r.object]), note(r.evidence))
        for r in image.facets.relation
    ]
    return found


def _text(image: Description) -> Item:
    return Item((image.text or "").replace("\n", " / "), kind="text")


def _without_text(image: Description) -> str:
    """The details where the text has a row of its own."""
    told = " ".join(told_text(image, LONGEST_TEXT))
    return (image.details or "").removesuffix(told).strip()


def _counted(term: Term) -> str:
    noun = plural(term.label) if (term.count or 0) > 1 else term.label
    return " ".join([*([str(term.count)] if term.count else []), *term.attributes, noun])


def _main_sources(sources: list[Evidence]) -> str:
    """The page's most relevant source, and whether the pixels agree."""
    named = (source for n, source in enumerate(sources) if n == 0 or source == "pixels")
    return " + ".join(SOURCES.get(source, source) for source in named)
