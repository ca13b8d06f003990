"""Which files are images, and how large one may be."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, UnidentifiedImageError

from cutline.errors import UnreadableImageError
from cutline.vision.svg import rasterise

MAX_PIXELS = 120_000_000

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "ICO")
_HEIF_BRANDS = (b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"mif1", b"msf1")
_SVG_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*+(?:<!--.*?-->\s*+|<[?!](?!--)[^<]*+)*+<svg\b", re.S)
# Editors put licences and entities before the drawing.
_LONGEST_PROLOGUE = 1 << 14


@contextmanager
def without_warnings() -> Iterator[None]:
    """Cutline has its own limit of size, and like a browser ignores odd metadata."""
    with warnings.catch_warnings(action="ignore"):
        yield


@without_warnings()
def is_image(content: bytes) -> bool:
    """Whether the bytes start like an image, which may yet turn out to be broken."""
    try:
        return _is_svg(content) or bool(open_image(content, 1))
    except Exception as error:
        return not isinstance(error, UnidentifiedImageError)


def _is_svg(content: bytes) -> bool:
    return _SVG_START.match(content, 0, _LONGEST_PROLOGUE) is not None


def open_image(content: bytes, side: int) -> Image.Image:
    if _is_svg(content):
        content = rasterise(content, side)
    is_heif = content[4:8] == b"ftyp" and content[8:12] in _HEIF_BRANDS
    if is_heif:
        import pi_heif

        pi_heif.register_heif_opener()
    too_large = UnreadableImageError(f"image has more than {MAX_PIXELS // 10**6} megapixels")
    try:
        image = Image.open(io.BytesIO(content), formats=_FORMATS + ("HEIF",) * is_heif)
    except Image.DecompressionBombError as error:
        raise too_large from error
    if image.width * image.height > MAX_PIXELS:
        raise too_large
    return image
