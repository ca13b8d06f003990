"""The page stage as a whole: from a snapshot to what the page says of each image."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from cutline.page import marks
from cutline.page.addresses import as_recorded
from cutline.page.article import opening_html
from cutline.page.candidates import Candidate
from cutline.page.captions import caption_of, find_captions, lone_credit
from cutline.page.credits import split_credit
from cutline.page.hidden_text import file_name_words, meaningful
from cutline.page.images import Image
from cutline.page.layout import Layout
from cutline.page.mentions import Mentions
from cutline.page.passages import Passage, Passages
from cutline.page.segments import Segments
from cutline.page.shared_captions import parts_of
from cutline.page.site import SiteProfile, boilerplate
from cutline.page.snapshot import Snapshot
from cutline.page.weights import PageModel, fitted_model
from cutline.records import Caption, Description, Evidence, ImageContext, Mention

# A caption this sure makes content of an image that looks like decoration.
_SURE_OF_CAPTION = 0.85
_LONGEST_HEADLINE = 300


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
        self,
        snapshot: Snapshot,
        asked: int | None = None,
        site: SiteProfile = frozenset(),
        model: PageModel | None = None,
    ) -> None:
        model = model or fitted_model()
        self._snapshot, self._layout = snapshot, (layout := Layout(snapshot, model.role, asked))
        self._passages = passages = Passages(layout)
        odds = layout.content_odds
        found, least = find_captions(layout, passages, model), _SURE_OF_CAPTION
        winners = [w for w in found if odds[w.image.number] > 0 or w.probability >= least]
        repeated = boilerplate(snapshot, layout.subjects, winners, site)
        winners = [winner for winner in winners if winner.image not in repeated]
        captions = {winner.image: caption_of(winner, passages, model) for winner in winners}
        rivals = {w.image: caption_of(w.rival, passages, model) for w in winners if w.rival}
        for image, part in _shared_parts(winners).items():
            captions[image] = replace(captions[image], text=part)
        likely = (image for image in layout.subjects if image not in repeated)
        content = dict.fromkeys(i for i in likely if odds[i.number] > 0 or i in captions)
        mentions = Mentions(layout, list(content), winners).by_image()
        self.all = [
            Figure(i, i in content, captions.get(i), mentions.get(i, []), rivals.get(i))
            for i in layout.images
        ]
        self._caption_blocks = {winner.image: winner.passage.blocks for winner in winners}
        self._segments = Segments(layout, {n for winner in winners for n in winner.passage.blocks})

    @cached_property
    def html(self) -> str:
        return opening_html(self._snapshot)

    def description_of(self, figure: Figure) -> Description:
        image, caption, blocks = figure.image, figure.caption, self._layout.blocks
        credit = headline = None
        if figure.is_content and not caption:
            headline = self._passages.headline_of(image)
            credit = None if headline else lone_credit(self._layout, self._passages, image) or None
        return Description(
            index=self._snapshot.pictures[image.number].index,
            url=as_recorded(image.url),
            kind=image.kind,
            box=image.box,
            role="content" if figure.is_content else "decorative",
            alt=image.alt,
            caption=caption,
            credit=credit,
            teaser=blocks.text(headline.pieces)[:_LONGEST_HEADLINE] if headline else None,
            mentions=figure.mentions,
        )

    def context_of(self, figure: Figure, description: Description) -> ImageContext:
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
        own = [blocks.all[number] for number in self._caption_blocks.get(image, ())]
        stressed = self._segments.stressed([*own, *context])
        if rival := figure.rival_caption:  # It is shown only if the pixels prefer it.
            rival = replace(rival, clues=[*rival.clues, "fits the picture best"])
        return ImageContext(image.number, description, [t for t in texts if t[1]], stressed, rival)


def _shared_parts(winners: list[Candidate]) -> dict[Image, str]:
    sharers: defaultdict[Passage, dict[str, Image]] = defaultdict(dict)
    for winner in winners:
        # Pages often hold an image twice, for small and for large screens.
        image = winner.image
        sharers[winner.passage].setdefault(str(image.box or image.url or image.number), image)
    return {
        image: part
        for passage, images in sharers.items()
        if len(images) > 1
        for image, part in parts_of(passage.text, list(images.values())).items()
    }
