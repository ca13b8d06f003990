"""Builds `tables/vocabulary.*` and `tables/prompts.npz` from the two lists beside this file.

python -m models.fit_vocabulary
"""

import tomllib
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np
from numpy.typing import NDArray

from cutline.arrays import Floats
from cutline.engine import Engine
from cutline.language.lexicon import Lexicon
from cutline.runtime.siglip import SigLIP
from cutline.vision.vocabulary import Label, LabelKind, embed_labels

_HERE = Path(__file__).parent


class Group(msgspec.Struct):
    labels: str
    under: str = "entity.n.01"
    parent: str | None = None
    hint: str | None = None
    kind: LabelKind = "thing"
    say: str | None = None


def entries() -> list[tuple[Group, str, str]]:
    """Each label's group, name, and sense if one is given."""
    groups = tomllib.loads((_HERE / "vocabulary.toml").read_text("utf-8"))["group"]
    return [
        (group, entry.partition("=")[0], entry.partition("=")[2])
        for group in msgspec.convert(groups, list[Group])
        for entry in group.labels.split(", ")
    ]


def labels(lexicon: Lexicon) -> Iterator[Label]:
    listed = entries()
    positions = {name: position for position, (_, name, _) in enumerate(listed)}
    assert len(positions) == len(listed), "a label is listed twice"
    for group, name, sense in listed:
        if group.say == "":
            yield Label(name, None, "stuff", said=False)
        elif group.say:
            parent = positions[group.say]
            yield Label(name, None, listed[parent][0].kind, parent, said=False)
        else:
            found = _canonical(sense, lexicon) if sense else _sense(name, group, lexicon)
            above = positions[group.parent] if group.parent else None
            yield Label(
                name, found, group.kind, above, is_narrower=_is_narrower(name, found, lexicon)
            )


def _is_narrower(name: str, sense: str, lexicon: Lexicon) -> bool:
    """Whether the dictionary lacks it, and it has the sense of a broader word."""
    forms = [name.replace(" ", "_"), name.replace(" ", ""), *name.split()]
    own = (lexicon.senses(x, "n") for form in forms for x in (form, lexicon.base(form, "n") or ""))
    return all(found != sense for senses in own for found, *_ in senses)


def _canonical(sense: str, lexicon: Lexicon) -> str:
    """A synset's own name, from that of any of its words."""
    word, part, number = sense.rsplit(".", 2)
    return lexicon.senses(word, part)[int(number) - 1][0]


def _sense(name: str, group: Group, lexicon: Lexicon) -> str:
    """The first fitting sense of the name, or else of its last words, or else of its first."""
    words = name.lower().split()
    for phrase in (*(words[start:] for start in range(len(words))), words[:-1]):
        for sense, *_ in lexicon.senses("_".join(phrase), "n"):
            if lexicon.sense(sense).is_a(*group.under.split(", ")):
                return sense
    raise ValueError(f"{name} has no sense under {group.under}")


def main() -> None:
    engine = Engine()
    lexicon = engine.language.lexicon
    (_HERE / "tables" / "vocabulary.jsonl").write_bytes(
        msgspec.json.Encoder().encode_lines(labels(lexicon))
    )
    prompts = []
    for group, name, _ in entries():
        senses = lexicon.senses(name.lower().replace(" ", "_"), "n")
        is_ambiguous = bool(senses) and senses[0][0] != _first_fitting(senses, group, lexicon)
        prompts.append(f"{name}, {group.hint}" if group.hint and is_ambiguous else name)
    siglip = engine.store.open(SigLIP)
    np.save(_HERE / "tables" / "vocabulary.npy", _in_bytes(embed_labels(siglip, prompts)))
    write_prompts(siglip)


def write_prompts(siglip: SigLIP) -> None:
    listed = tomllib.loads((_HERE / "prompts.toml").read_text("utf-8"))
    rows = [(q, a, text) for q in listed for a, texts in listed[q].items() for text in texts]
    questions, answers, texts = map(list, zip(*rows, strict=True))
    vectors = _in_bytes(siglip.embed_texts(texts))
    path = _HERE / "tables" / "prompts.npz"
    np.savez_compressed(path, questions=questions, answers=answers, vectors=vectors)


def _in_bytes(embeddings: Floats) -> NDArray[np.int8]:
    """Only the directions matter, so no scale is kept."""
    steps = np.rint(127 * embeddings / np.abs(embeddings).max(axis=1, keepdims=True))
    return np.asarray(steps, np.int8)


def _first_fitting(
    senses: list[tuple[str, int, str]], group: Group, lexicon: Lexicon
) -> str | None:
    kinds = group.under.split(", ")
    return next((s for s, *_ in senses if lexicon.sense(s).is_a(*kinds)), None)


if __name__ == "__main__":
    main()
