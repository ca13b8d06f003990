"""The page stage as a whole: from a snapshot to what the page says of each image."""

from collections import defaultdict
from dataclasses import dataclass

from msgspec.structs import replace

from cutline.page import marks
from cutline.page.candidates import Candidate
from cutline.page.captions import caption_of, find_captions
from cutline.page.credits import split_credit
from cutline.page.hidden_text import file_name_words, meaningful
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.mentions import Mentions
from cutline.page.passages import Passage, Passages
from cutline.page.segments import Segments
from cutline.page.shared_captions import parts_of
from cutline.page.snapshot import Snapshot
from cutline.page.weighing import PageModel, fitted_model
from cutline.records import Caption, Evidence, Mention, PageWords

# A caption this sure makes content of an image that looks like decoration.
_REDEEMING = 0.85


@dataclass(slots=True)
class Figure:
    """An image, with what the page shows in so many words about it."""

    image: Image
    is_content: bool
    caption: Caption | None
    mentions: list[Mention]
    rival_caption: Caption | None


class Figures:
    def __init__(
        self, snapshot: Snapshot, asked: int | None = None, model: PageModel | None = None
    ) -> None:
        model = model or fitted_model()
        self._layout = layout = Layout(snapshot, model.role, asked)
        passages = Passages(layout)
        winners = [
            winner
            for winner in find_captions(layout, passages, model)
            if layout.content_odds[winner.image.number] > 0 or winner.probability >= _REDEEMING
        ]
        captions = {winner.image: caption_of(winner, passages, model) for winner in winners}
        rivals = {w.image: caption_of(w.rival, passages, model) for w in winners if w.rival}
        for image, part in _shared_parts(winners).items():
            captions[image] = replace(captions[image], text=part)
        content = [i for i in layout.subjects if layout.content_odds[i.number] > 0 or i in captions]
        mentions = Mentions(layout, content, winners).by_image()
        is_content = set(content)
        self.all = [
            Figure(
                image,
                image in is_content,
                captions.get(image),
                mentions.get(image, []),
                rivals.get(image),
            )
            for image in layout.images
        ]
        self._caption_blocks = {
            w.image: [layout.blocks.all[n] for n in w.passage.blocks] for w in winners
        }
        self._segments = Segments(layout, {n for winner in winners for n in winner.passage.blocks})

    def words_about(self, figure: Figure) -> PageWords:
        """All the page's text that may tell of an image, the most telling first."""
        tree, blocks, image = self._layout.tree, self._layout.blocks, figure.image
        link = tree.enclosing(image.node, marks.LINK)
        linked = blocks.inside(link)[:2] if link is not None else range(0)
        texts: list[tuple[Evidence, str]] = [
            ("caption", figure.caption.text if figure.caption else ""),
            ("alt", split_credit(meaningful(image.alt))[0]),
            ("alt", meaningful(tree.nodes[image.node].attributes.get("title"))),
        ]
        texts += [("mention", mention.text) for mention in figure.mentions[:3]]
        texts += [("link", meaningful(blocks.text(blocks.all[n].pieces))) for n in linked]
        texts += [("filename", file_name_words(image.file_name))]
        context = self._segments.context(image)
        texts += [("context", blocks.text(block.pieces)) for block in context]
        texts += [("title", tree.snapshot.title)]
        stressed = self._segments.stressed([*self._caption_blocks.get(image, []), *context])
        return PageWords(
            [(evidence, text) for evidence, text in texts if text], stressed, figure.rival_caption
        )


def _shared_parts(winners: list[Candidate]) -> dict[Image, str]:
    sharers: defaultdict[Passage, dict[str, Image]] = defaultdict(dict)
    for winner in winners:
        # A lazy image and its <noscript> twin are one.
        image = winner.image
        sharers[winner.passage].setdefault(str(image.box or image.url or image.number), image)
    return {
        image: part
        for passage, images in sharers.items()
        if len(images) > 1
        for image, part in parts_of(passage.text, list(images.values())).items()
    }
