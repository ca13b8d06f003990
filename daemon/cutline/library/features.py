"""What an image is indexed by, and a query is matched on: words, kinds, and how they are bound.

A feature is a text such as "word dog", "kind animal", "is red|car" or "link dog|chase|cat".
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import product
from typing import get_args

import numpy as np
from nltk.stem import PorterStemmer
from spacy.lang.en.stop_words import STOP_WORDS

from cutline.language import words
from cutline.language.english import English
from cutline.language.lexicon import Lexicon
from cutline.language.parse import Noun, Parse
from cutline.records import Description, FacetName, Term
from cutline.urls import site_of, site_of_source

Features = dict[str, float]
PACKED = np.dtype([("key", "<i8"), ("weight", "<f2")])

# Scripts without spaces are taken a character at a time.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_MOST_LETTERS = 4000
_OF_TITLE, _OF_MENTION, _OF_TEXT, _OF_KIND = 0.35, 0.5, 0.7, 0.8
# Above this depth WordNet has "whole" and "artifact", which nobody searches for.
_LEAST_DEPTH = 5
_KEPT_STOP_WORDS = {*words.NUMBERS, "top", "back", "front", "side", "empty", "full"} - {"one"}
_GRADED = ("large.a.01", "small.a.01", "old.a.01", "young.a.01")
_SIDE_BY_SIDE = frozenset(["next to", "beside", "near", "by", "close to", "alongside"])
_SAME_PLACE = {"on top of": "on", "atop": "on", "onto": "on", "over": "above", "inside": "in"}
_OPPOSITE = {"under": "above", "below": "above", "beneath": "above", "in front of": "behind"}

stem = lru_cache(50_000)(PorterStemmer().stem)


def key_of(feature: str) -> int:
    digest = blake2b(feature.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)


def pack(features: Features) -> bytes:
    return np.array([(key_of(f), weight) for f, weight in features.items()], PACKED).tobytes()


def words_in(text: str) -> list[str]:
    """Those that carry meaning, in lower case and without accents."""
    decomposed = unicodedata.normalize("NFKD", text[:_MOST_LETTERS].casefold())
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    found = _WORD.findall(re.sub(r"['’]s\b", "", plain))
    return [word for word in found if word not in STOP_WORDS or word in _KEPT_STOP_WORDS]


def filter_feature(name: str, value: str) -> str:
    plain = site_of(value) if name == "site" else " ".join(map(stem, value.lower().split()))
    return f"{name}: {plain}"


def features_of(
    description: Description, source: str, title: str | None, language: English
) -> Features:
    found: Features = {}

    def add(features: list[str], weight: float) -> None:
        for feature in features:
            found[feature] = max(found.get(feature, 0), weight)

    caption = description.caption
    written = caption.text if caption else None, description.alt, description.sentence
    about = list(filter(None, written))
    groups: list[tuple[Sequence[str | None], float]] = [
        (about, 1.0),
        ([description.text, description.type, description.subtype], _OF_TEXT),
        ([mention.text for mention in description.mentions[:3]], _OF_MENTION),
        ([title, caption.credit if caption else None], _OF_TITLE),
    ]
    for texts, weight in groups:
        add([f"word {stem(word)}" for text in texts if text for word in words_in(text)], weight)
    english = [text for text in about if language.understands(text)]
    for parse in parse_all(english, language):
        add(list(bindings(parse, language.lexicon)), 1)
        for noun in parse.nouns:
            add(_kinds([sense.name for sense in noun.senses[:1]], language.lexicon), _OF_KIND)
    for facet in get_args(FacetName):
        term: Term
        for term in getattr(description.facets, facet):
            weight = min(0.4 + term.weight, 1) * (0.5 if facet == "perceptual" else 1)
            add(
                [f"word {stem(word)}" for word in words_in(f"{term.label} {term.action or ''}")],
                weight,
            )
            kinds = _kinds([term.sense] if term.sense else [], language.lexicon)
            add(kinds, _OF_KIND * weight)
            names = [term.label, term.label.split()[-1], *map(name_of_kind, kinds)]
            add([filter_feature(facet, name) for name in names], 1)
    labels = site.split(".") if (site := site_of_source(source)) else []
    add([f"site: {'.'.join(labels[n:])}" for n in range(len(labels))], 1)
    add([filter_feature("type", description.type or "")], 1)
    return found


def _kinds(senses: list[str], lexicon: Lexicon) -> list[str]:
    return [
        f"kind {kind}"
        for sense in senses
        for kind in sorted(lexicon.sense(sense).ancestors)
        if kind == sense or len(lexicon.sense(kind).ancestors) >= _LEAST_DEPTH
    ]


def name_of_kind(kind: str) -> str:
    """From "kind hot_dog.n.01" to "hot dog"."""
    return kind.removeprefix("kind ").rsplit(".", 2)[0].replace("_", " ")


def parse_all(texts: list[str], language: English) -> list[Parse]:
    plain = [re.sub(r"\bsome(?:one|body)\b", "a person", text, flags=re.I) for text in texts]
    return language.parse(plain, fully=len(plain))


def bindings(parse: Parse, lexicon: Lexicon, *, loosely: bool = False) -> dict[str, str]:
    """The features for which word goes with which, each with the words that it stands for.

    `loosely` lets a noun stand for the next broader one too, as "guy" does for "man".
    """
    names = [_names_of(noun, lexicon, loosely) for noun in parse.nouns]
    found = {}
    for noun, own in zip(parse.nouns, names, strict=True):
        *modifiers, head = noun.label.lower().split()
        counts = ["1"] if noun.is_singular else ["several", *[str(noun.count)] * bool(noun.count)]
        for attribute in [*noun.attributes, *modifiers, *counts]:
            kind = "count" if attribute in counts else "is"
            for name in own:
                found[f"{kind} {_plain(attribute, lexicon)}|{name}"] = f"{attribute} {head}"
    for link in parse.links:
        first, second = parse.nouns[link.subject].label, parse.nouns[link.object].label
        said = f"{first} – {link.predicate} – {second}"
        if link.predicate == "of" and second in words.MATERIALS:  # "A road of dirt".
            found |= {f"is {_plain(second, lexicon)}|{name}": said for name in names[link.subject]}
        for doer, other in product(names[link.subject], names[link.object]):
            features = _link_features(doer, link.predicate, other, link.is_action)
            found |= dict.fromkeys(features, said)
    return found


def _link_features(doer: str, predicate: str, other: str, is_action: bool) -> list[str]:
    verb, _, place = predicate.partition(" ")
    if predicate == "have":  # "A horse's mane" is "the mane of a horse".
        doer, other, verb, place = other, doer, "", "of"
    elif not is_action and (not place or verb in words.PLACE_PREPOSITIONS | {"next", "close"}):
        verb, place = "", predicate
    actions = [f"does {doer}|{verb}", f"does {verb}|{other}", f"link {doer}|{verb}|{other}"]
    found = actions if verb else []
    if place in _SIDE_BY_SIDE:
        return [*found, f"link {min(doer, other)}|beside|{max(doer, other)}"]
    if place in _OPPOSITE:
        return [*found, f"link {other}|{_OPPOSITE[place]}|{doer}"]
    place = _SAME_PLACE.get(place, place)
    places = [place, "above"] if place == "on" else filter(None, [place])
    placed = [f"link {doer}|{where}|{other}" for where in places]
    return [*found, *placed, f"pair {doer}|{other}"]


def _names_of(noun: Noun, lexicon: Lexicon, loosely: bool) -> set[str]:
    """Its last word, and what its synonyms have in common."""
    last, senses = noun.label.lower().split()[-1], [s.name for s in noun.senses[: 1 + loosely]]
    broader = lexicon.synset(senses[0]).parents if loosely and senses else []
    return {stem(lexicon.base(last, "n") or last), *senses, *broader}


def _plain(attribute: str, lexicon: Lexicon) -> str:
    """One word for "big" and "large", or "grey" and "gray"."""
    if (sense := lexicon.first_sense(attribute, "a")) is None:
        return str(stem(attribute.lower()))
    # "Huge" is a way of being large, but red and blue are both ways of being chromatic.
    head = lexicon.synset(sense.name).head
    return head if head in _GRADED else sense.name
