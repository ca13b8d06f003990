"""Which files are images, and how large one may be."""

import io
import re
import warnings

from PIL import Image, UnidentifiedImageError

from cutline.errors import UnreadableImageError
from cutline.vision.svg import rasterise

MAX_PIXELS = 120_000_000

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF", "ICO")
_SVG_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^<]*(?:<!ENTITY[^<]*)*)*<svg\b")


def is_image(content: bytes) -> bool:
    """Whether the bytes start like an image, which may yet turn out to be broken."""
    try:
        open_image(content, 1)
    except UnidentifiedImageError:
        return False
    except (UnreadableImageError, OSError, ValueError, SyntaxError):
        pass
    return True


def open_image(content: bytes, side: int) -> Image.Image:
    if _SVG_START.match(content, 0, 4096):
        content = rasterise(content, side)
    too_large = UnreadableImageError(f"image has more than {MAX_PIXELS // 10**6} megapixels")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise too_large from error
    if image.width * image.height > MAX_PIXELS:
        raise too_large
    return image
