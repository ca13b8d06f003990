"""What an image is indexed by, and a query is matched on: words, kinds, and how they are bound.

A feature is a text such as "word dog", "kind animal", "is red|car" or "link dog|chase|cat".
"""

import re
import unicodedata
from functools import lru_cache
from hashlib import blake2b
from typing import get_args

import numpy as np
from nltk.stem import PorterStemmer
from spacy.lang.en.stop_words import STOP_WORDS

from cutline.language import words
from cutline.language.lexicon import Lexicon
from cutline.language.reader import Noun, Reader, Reading, Topic
from cutline.library.entries import FEATURE_BYTES, KEY_BYTES, site_of, site_of_source
from cutline.records import Description, FacetName, Term

Features = dict[str, float]
PACKED = np.dtype([("key", f"<i{KEY_BYTES}"), ("weight", f"<f{FEATURE_BYTES - KEY_BYTES}")])

# Scripts without spaces are taken a character at a time.
_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\u0e00-\u0e7f"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+")
_MOST_LETTERS = 4000
_OF_TITLE, _OF_MENTION, _OF_TEXT, _OF_KIND = 0.35, 0.5, 0.7, 0.8
# Above this depth WordNet has "whole" and "artifact", which nobody searches for.
_TELLING_DEPTH = 6
_TELLING_WORDS = frozenset([*words.NUMBERS, "top", "back", "front", "side", "empty", "full"]) - {
    "one"
}
_GRADED = ("large.a.01", "small.a.01", "old.a.01", "young.a.01")
_SIDE_BY_SIDE = frozenset(["next to", "beside", "near", "by", "close to", "alongside"])
_SAME_PLACE = {"on top of": "on", "atop": "on", "onto": "on", "over": "above", "inside": "in"}
_OPPOSITE = {"under": "above", "below": "above", "beneath": "above", "in front of": "behind"}

stem = lru_cache(50_000)(PorterStemmer().stem)


def key_of(feature: str) -> int:
    digest = blake2b(feature.encode(errors="replace"), digest_size=KEY_BYTES).digest()
    return int.from_bytes(digest, "little", signed=True)


def pack(features: Features) -> bytes:
    return np.array([(key_of(f), weight) for f, weight in features.items()], PACKED).tobytes()


def words_in(text: str) -> list[str]:
    """Those that carry meaning, in lower case and without accents."""
    decomposed = unicodedata.normalize("NFKD", text[:_MOST_LETTERS].casefold())
    plain = "".join(letter for letter in decomposed if not unicodedata.combining(letter))
    found = _WORD.findall(re.sub(r"['’]s\b", "", plain))
    return [word for word in found if word not in STOP_WORDS or word in _TELLING_WORDS]


def filter_feature(name: str, value: str) -> str:
    plain = site_of(value) if name == "site" else " ".join(map(stem, value.lower().split()))
    return f"{name}: {plain}"


def features_of(
    description: Description, source: str, title: str | None, reader: Reader
) -> Features:
    found: Features = {}

    def add(features: list[str], weight: float) -> None:
        for feature in features:
            found[feature] = max(found.get(feature, 0), weight)

    caption = description.caption
    about = [
        t for t in (caption.text if caption else None, description.alt, description.sentence) if t
    ]
    texts = [(text, 1.0) for text in about] + [
        (title or "", _OF_TITLE),
        (description.text or "", _OF_TEXT),
    ]
    texts += [(mention.text, _OF_MENTION) for mention in description.mentions[:3]]
    texts += [
        ((caption.credit or "") if caption else "", _OF_TITLE),
        (description.type or "", _OF_TEXT),
    ]
    for text, weight in texts:
        add([f"word {stem(word)}" for word in words_in(text)], weight)
    english = [text for text in about if reader.is_english(text)]
    for reading in read_closely(english, reader):
        add(list(bindings(reading, reader.lexicon)), 1)
        for noun in reading.nouns:
            add(_kinds(noun.senses[:1], reader.lexicon), _OF_KIND)
    for facet in get_args(FacetName):
        term: Term
        for term in getattr(description.facets, facet):
            weight = min(0.4 + term.weight, 1) * (0.5 if facet == "perceptual" else 1)
            add([f"word {stem(word)}" for word in words_in(term.label)], weight)
            kinds = _kinds([term.sense] if term.sense else [], reader.lexicon)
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
        for kind in sorted(lexicon.ancestors(sense))
        if kind == sense or len(lexicon.ancestors(kind)) >= _TELLING_DEPTH - 1
    ]


def name_of_kind(kind: str) -> str:
    """From "kind hot_dog.n.01" to "hot dog"."""
    return kind.removeprefix("kind ").rsplit(".", 2)[0].replace("_", " ")


def read_closely(texts: list[str], reader: Reader) -> list[Reading]:
    plain = [re.sub(r"\bsome(?:one|body)\b", "a person", text, flags=re.I) for text in texts]
    return reader.read(plain, Topic(), closely=len(plain))


def bindings(reading: Reading, lexicon: Lexicon, *, loosely: bool = False) -> dict[str, str]:
    """The features for which word goes with which, each with the words that it stands for.

    `loosely` lets a noun stand for the next broader one too, as "guy" does for "man".
    """
    names = {noun.phrase: _names_of(noun, lexicon, loosely) for noun in reading.nouns}
    found = {}
    for phrase, own in names.items():
        *modifiers, head = phrase.label.lower().split()
        is_one = reading.words[phrase.span.stop - 1].form == "NN"
        counts = ["1"] if is_one else ["several", *([str(phrase.count)] if phrase.count else [])]
        for attribute in [*phrase.attributes, *modifiers, *counts]:
            kind = "count" if attribute in counts else "is"
            for name in own:
                found[f"{kind} {_plain(attribute, lexicon)}|{name}"] = f"{attribute} {head}"
    for link in reading.links:
        said = f"{link.subject.label} – {link.predicate} – {link.object.label}"
        if link.predicate == "have" and link.subject.label in words.MATERIALS:  # "A road of dirt".
            found |= {
                f"is {_plain(link.subject.label, lexicon)}|{n}": said for n in names[link.object]
            }
        for doer in names[link.subject]:
            for other in names[link.object]:
                found |= dict.fromkeys(
                    _link_features(doer, link.predicate, other, link.is_action), said
                )
    return found


def _link_features(doer: str, predicate: str, other: str, is_action: bool) -> list[str]:
    verb, _, place = predicate.partition(" ")
    if not is_action and (
        not place or verb in words.PLACE_PREPOSITIONS or predicate in _SIDE_BY_SIDE
    ):
        verb, place = "", predicate
    found = (
        [f"does {doer}|{verb}", f"does {verb}|{other}", f"link {doer}|{verb}|{other}"]
        if verb
        else []
    )
    if place in _SIDE_BY_SIDE:
        return [*found, f"link {min(doer, other)}|beside|{max(doer, other)}"]
    if place in _OPPOSITE:
        return [*found, f"link {other}|{_OPPOSITE[place]}|{doer}"]
    placed = [f"link {doer}|{_SAME_PLACE.get(place, place)}|{other}"] if place else []
    return [*found, *placed, f"pair {doer}|{other}"]


def _names_of(noun: Noun, lexicon: Lexicon, loosely: bool) -> set[str]:
    """Its last word, and what its synonyms have in common."""
    last, senses = noun.phrase.label.lower().split()[-1], noun.senses[: 1 + loosely]
    if loosely and senses:
        senses += [broader.name() for broader in lexicon.wordnet.synset(senses[0]).hypernyms()]
    return {stem(lexicon.base(last, "n") or last), *senses}


def _plain(attribute: str, lexicon: Lexicon) -> str:
    """One word for "big" and "large", or "grey" and "gray"."""
    base = lexicon.base(attribute, "a")
    if base is None:
        return str(stem(attribute.lower()))
    sense = lexicon.wordnet.synset(lexicon.senses(base, "a")[0][0])
    head = sense.similar_tos()[0] if sense.pos() == "s" else sense
    # "Huge" is a way of being large, but red and blue are both ways of being chromatic.
    return str((head if head.name() in _GRADED else sense).name())
