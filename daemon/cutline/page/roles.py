"""Whether an image is content or decoration, going by itself and its place."""

import re
from collections import Counter
from dataclasses import dataclass
from math import log2

from cutline.clues import Clues, Strengths
from cutline.page import marks
from cutline.page.images import Image
from cutline.page.tree import Tree
from cutline.page.weights import ModeWeights
from cutline.page.words import any_of

CERTAIN = 20.0
_ICON_SIDE = 32
_ORNAMENT_WORD = re.compile(any_of("files", "ornament"))
_ORNAMENT_FOLDER = re.compile(r"/(?:icons?|logos?|themes?|assets|static|templates?|skins?|ui)/")
_PHOTO_FORMAT = re.compile(r"\.(?:jpe?g|webp|avif)")
_HOME_PAGE = re.compile(r"(?:(?:https?:)?//[^/]+)?/?(?:index\.\w+)?")


@dataclass(slots=True)
class Setting:
    """An image in its place on the page."""

    tree: Tree
    image: Image
    name: str
    copies: int
    marks: int
    """Of all that the image lies in."""
    sides: list[int]


CLUES: Clues[Setting] = Clues()
clue = CLUES.add


class Roles:
    def __init__(self, tree: Tree, images: list[Image], weights: ModeWeights) -> None:
        self._tree = tree
        self._weights = weights
        self._copies = Counter(image.url for image in images if image.url)

    def content_odds(self, image: Image) -> float:
        """The log odds that an image is content, before any caption is known."""
        if (is_content := self.obvious_role(image)) is not None:
            return CERTAIN if is_content else -CERTAIN
        return self._weights.score(self.strengths(image), drawn=image.box is not None)

    def strengths(self, image: Image) -> Strengths:
        sides = [side for side in (image.width, image.height) if side]
        inherited = self._tree.inherited_marks(image.node)
        name, copies = image.file_name.lower(), self._copies[image.url]
        return CLUES.measure(Setting(self._tree, image, name, copies, inherited, sides))

    def obvious_role(self, image: Image) -> bool | None:
        """Whether the image is content, where that takes no weighing."""
        width, height = image.width, image.height
        if width and height and max(width, height) <= _ICON_SIDE and (image.box or width > 1):
            return False
        if image.kind == "img":
            return False if self._tree.marks(image.node) & marks.HIDDEN else None
        if self._tree.has_layout and image.box is None and image.kind != "audio":
            return False
        if image.kind == "svg" and not self._is_large_drawing(image):
            return False
        if image.kind == "background" and not self._is_framed_background(image):
            return False
        return None if image.kind == "background" else not self._is_ornament(image)

    def _is_ornament(self, image: Image) -> bool:
        node = self._tree.nodes[image.node]
        if node.attributes.get("aria-hidden") == "true":
            return True
        if self._tree.marks(image.node) & marks.ORNAMENT:
            return True
        return image.kind != "audio" and (image.height or 100) < 60

    def _is_large_drawing(self, image: Image) -> bool:
        if image.width and image.height:
            return min(image.width, image.height) >= 100
        return self._tree.nodes[self._tree.parents[image.node]].tag == "figure"

    def _is_framed_background(self, image: Image) -> bool:
        """A picture set as a background, and not the wallpaper behind a page or a section."""
        node = self._tree.nodes[image.node]
        if node.attributes.get("role") == "img":
            return True
        size = self._tree.ends[image.node] - image.node
        fills = node.attributes.get("background-size", "cover") in ("cover", "contain", "100% 100%")
        holds_little = size < (12 if fills else 2)
        is_large = min(image.width or 100, image.height or 100) >= 100
        return holds_little and is_large and node.tag not in ("html", "body")


@clue("its size")
def size(s: Setting) -> float:
    return max(min(log2(min(s.sides) / 90), 1.5), -3) if s.sides else 0


@clue("a narrow strip")
def strip(s: Setting) -> float:
    return max(min(log2(max(s.sides) / min(s.sides) / 3), 1.5), 0) if s.sides else 0


@clue("declared as a single pixel")
def single_pixel(s: Setting) -> float:
    attributes = s.tree.nodes[s.image.node].attributes
    return attributes.get("width") in ("0", "1") and attributes.get("height") in ("0", "1")


@clue("named like an ornament")
def ornament_name(s: Setting) -> float:
    return _ORNAMENT_WORD.search(s.name) is not None


@clue("marked as an ornament")
def ornament_mark(s: Setting) -> float:
    return bool(s.tree.marks_around(s.image.node) & marks.ORNAMENT)


@clue("called a logo or an icon")
def ornament_alt(s: Setting) -> float:
    alt = (s.image.alt or "").lower()
    return len(alt) < 40 and ("logo" in alt or "icon" in alt or "avatar" in alt)


@clue("kept with the site's own files")
def site_asset(s: Setting) -> float:
    return bool(s.name) and _ORNAMENT_FOLDER.search(s.image.url) is not None


@clue("a vector drawing")
def vector_format(s: Setting) -> float:
    return s.name.endswith(".svg") or s.image.url.startswith("data:image/svg")


@clue("a GIF")
def gif_format(s: Setting) -> float:
    return s.name.endswith(".gif") or s.image.url.startswith("data:image/gif")


@clue("in a format for photos")
def photo_format(s: Setting) -> float:
    return bool(_PHOTO_FORMAT.search(s.name)) or s.image.url.startswith("data:image/jpeg")


@clue("offered in several sizes")
def responsive(s: Setting) -> float:
    node = s.tree.nodes[s.image.node]
    return "srcset" in node.attributes or s.tree.nodes[node.parent].tag in ("picture", "source")


@clue("repeated on the page")
def repeated(s: Setting) -> float:
    return s.copies > 2


@clue("in the site's menus or footer")
def in_boilerplate(s: Setting) -> float:
    return bool(s.marks & marks.BOILERPLATE) and not s.marks & marks.ARTICLE


@clue("in the site's header")
def in_site_header(s: Setting) -> float:
    return bool(s.marks & marks.HEADER) and not s.marks & marks.ARTICLE


@clue("at the very top of the page")
def at_page_top(s: Setting) -> float:
    return s.image.box is not None and s.image.box[1] < 100


@clue("in the article")
def in_article(s: Setting) -> float:
    return bool(s.marks & marks.ARTICLE)


@clue("in a figure")
def in_figure(s: Setting) -> float:
    return bool(s.marks & (marks.FIGURE | marks.CAPTION))


@clue("a link to a home page")
def links_home(s: Setting) -> float:
    link = s.tree.enclosing(s.image.node, marks.LINK)
    return link is not None and bool(_HOME_PAGE.fullmatch(s.tree.nodes[link].attributes["href"]))


@clue("described at length")
def long_alt(s: Setting) -> float:
    return len(s.image.alt or "") > 30


@clue("a bare tracking image")
def alone_in_noscript(s: Setting) -> float:
    return not s.image.alt and s.tree.nodes[s.tree.parents[s.image.node]].tag == "noscript"
