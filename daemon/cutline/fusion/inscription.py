"""The words written in an image, as terms of its facets."""

from cutline.language.reader import Reader, Topic
from cutline.records import Facets, Term
from cutline.vision.reading_order import TextLine

_LINES_READ, _MOST_TERMS = 12, 8
_WEIGHT_OF_LARGEST = 0.6


def add_inscribed_terms(facets: Facets, lines: list[TextLine], reader: Reader) -> None:
    """A word on a sign is what the picture is about, and no proof that the thing is in it."""
    worded = (line for line in lines if sum(map(str.isalpha, line.text)) > 2)
    largest = sorted(worded, key=lambda line: -line.size)[:_LINES_READ]
    known = {term.label.lower(): term for term in facets.abstract + facets.scene + facets.object}
    added: list[Term] = []
    readings = reader.read([line.text for line in largest], Topic(), closely=3)
    for line, reading in zip(largest, readings, strict=True):
        weight = round(
            _WEIGHT_OF_LARGEST * line.confidence * (line.size / largest[0].size) ** 0.5, 2
        )
        nouns = reading.nouns if reader.is_english(line.text) else []
        terms = [
            Term(
                label=noun.phrase.label,
                weight=weight,
                specific=noun.phrase.name_kind is not None,
                sense=noun.senses[0] if noun.senses else None,
                evidence=[],
            )
            for noun in nouns
        ]
        if not terms and len(line.text.split()) <= 3 and not reader.is_english(line.text.lower()):
            terms = [Term(label=line.text, weight=weight, evidence=[])]
        for new in terms:
            term = known.setdefault(new.label.lower(), new)
            if term is new:
                added.append(term)
            if "ocr" not in term.evidence:
                term.evidence.append("ocr")
    facets.abstract = sorted(facets.abstract + added[:_MOST_TERMS], key=lambda term: -term.weight)
