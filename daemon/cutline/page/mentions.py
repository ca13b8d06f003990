"""The sentences of prose that point at each image."""

import re
from collections import defaultdict
from collections.abc import Iterator

from cutline.page import marks, places
from cutline.page.blocks import Block
from cutline.page.candidates import Candidate
from cutline.page.deixis import LARGEST_GROUP, SHORTEST_PROSE, Anchor, Deixis
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.passages import FIGURE_NUMBER
from cutline.page.referring import Reference, may_refer, references_in
from cutline.page.snapshot import TEXT
from cutline.records import Mention

_LEAST_CONFIDENCE = 0.4
_LONGEST_SENTENCE = 400
_MOST_MENTIONS = 20
_MOST_IN_A_BLOCK = 50
# A full stop after an initial or a short capitalised word ("Fig.", "Dr.") ends no sentence.
_SENTENCE_END = re.compile(
    r"(?<!\b[A-Za-z])(?<!\b[A-Z][a-z])(?<!\b[Ff]ig)(?<!\b[Ff]igs)(?<!\bMrs)(?<!\bal)[.!?]+[\"”’)]*\s+(?![a-z])"
)


class Mentions:
    def __init__(self, layout: Layout, content: list[Image], captions: list[Candidate]) -> None:
        self._layout = layout
        self._content = content
        self._captioned: dict[int, list[Image]] = {}
        """The images of each block that is a caption."""
        for caption in captions:
            for number in caption.passage.blocks:
                self._captioned.setdefault(number, []).append(caption.image)
        uncaptioned = (block for block in layout.blocks.all if block.number not in self._captioned)
        self._prose = [block for block in uncaptioned if block.length >= SHORTEST_PROSE]
        self._figures: defaultdict[str, list[Image]] = defaultdict(list)
        for caption in captions:
            if numbered := FIGURE_NUMBER.match(caption.passage.text):
                self._figures[numbered[1]].append(caption.image)
                if numbered[2]:
                    self._figures[numbered[1] + numbered[2].lower()].append(caption.image)

    def by_image(self) -> dict[Image, list[Mention]]:
        found: defaultdict[Image, dict[str, Mention]] = defaultdict(dict)
        for images, mention in (*self._phrases(), *self._links()) if self._content else ():
            for image in images[:LARGEST_GROUP]:
                found[image].setdefault(mention.text, mention)
        return {
            image: sorted(mentions.values(), key=lambda m: -m.confidence)[:_MOST_MENTIONS]
            for image, mentions in found.items()
        }

    def _phrases(self) -> Iterator[tuple[list[Image], Mention]]:
        blocks, nodes = self._layout.blocks, self._layout.tree.nodes
        deixis: Deixis | None = None
        raw = ["".join([nodes[piece].text for piece in block.pieces]) for block in self._prose]
        for position in may_refer(raw, self._layout.language):
            block = self._prose[position]
            text = blocks.text(block.pieces)
            for reference in references_in(text, self._layout.language)[:_MOST_IN_A_BLOCK]:
                if not self._is_prose(block):
                    break
                deixis = deixis or Deixis(self._layout, self._content, self._captioned)
                if reference.figure:
                    images, suits = self._numbered(reference), 1.0
                else:
                    anchor = Anchor(block, reference.start / len(text))
                    images, suits = deixis.resolve(reference, anchor)
                if (confidence := reference.strength * suits) >= _LEAST_CONFIDENCE:
                    yield images, _mention(text, reference.start, reference.end, confidence)

    def _numbered(self, reference: Reference) -> list[Image]:
        if own := self._figures.get(f"{reference.figure}{reference.panel}"):
            return own
        whole = self._figures.get(reference.figure or "", [])[:LARGEST_GROUP]
        if len(whole) < 2:
            return whole
        return places.panel(reference.panel, places.arrange(whole)) or whole

    def _links(self) -> Iterator[tuple[list[Image], Mention]]:
        tree, blocks = self._layout.tree, self._layout.blocks
        for block in self._prose:
            inside = range(max(block.pieces[0] - 2, block.owner), block.pieces[-1])
            links = [n for n in inside if tree.nodes[n].attributes.get("href", "")[:1] == "#"]
            if not links or not self._is_prose(block):
                continue
            text = blocks.text(block.pieces)
            for link in links[:_MOST_IN_A_BLOCK]:
                target = tree.by_id.get(tree.nodes[link].attributes["href"][1:])
                pieces = (n for n in range(link, tree.ends[link]) if tree.nodes[n].tag == TEXT)
                phrase = blocks.text(pieces)
                if target is not None and phrase and (start := text.find(phrase)) >= 0:
                    yield self._linked(target), _mention(text, start, start + len(phrase), 0.98)

    def _linked(self, target: int) -> list[Image]:
        """The images that a link's target holds or heads, unless it is a whole section."""
        layout, blocks = self._layout, self._layout.blocks
        if layout.tree.nodes[target].tag != "img" and layout.tree.ends[target] == target + 1:
            target = layout.tree.parents[target]  # An empty anchor.
        inside = blocks.inside(target)
        if target < 0 or len(inside) > 8 or any(n not in self._captioned for n in inside):
            return []
        held = [layout.subjects[position] for position in layout.subjects_inside(target)]
        return held or (self._captioned[inside[0]] if inside else [])

    def _is_prose(self, block: Block) -> bool:
        tree = self._layout.tree
        if tree.inherited_marks(block.owner) & marks.CODE:
            return False
        around = (tree.inherited_marks(tree.parents[piece]) for piece in block.pieces)
        return not all(found & (marks.LINK | marks.CONTROL) for found in around)


def _mention(text: str, start: int, end: int, confidence: float) -> Mention:
    earliest, latest = max(start - _LONGEST_SENTENCE, 0), end + _LONGEST_SENTENCE
    ends = _SENTENCE_END.finditer(text, earliest, start + 1)
    opening = max((found.end() for found in ends), default=earliest)
    closing = found.end() if (found := _SENTENCE_END.search(text, end, latest)) else latest
    return Mention(text[opening:closing].strip(), text[start:end], round(confidence, 2))
