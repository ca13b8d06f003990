"""Finding duplicates: the same picture in other bytes, as two screenshots of it are."""

import io
from typing import TYPE_CHECKING

from cutline.records import Description

if TYPE_CHECKING:
    from cutline.vision.decoding import Decoded

_THUMBNAIL_SIDE = 256
# In brightness, blueness and redness, of 255. Saving a picture again as JPEG stays below these.
_LARGEST_DIFFERENCES = (10, 20, 20)


def thumbnail_of(decoded: Decoded) -> bytes:
    small, jpeg = decoded.image.copy(), io.BytesIO()
    small.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    small.save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()


def read_differently(first: Description, second: Description) -> bool:
    """A thumbnail may be too small to show what the text does."""
    is_read = first.text is not None and second.text is not None
    return first.sha256 != second.sha256 and is_read and first.text != second.text


def look_the_same(first: bytes, second: bytes) -> bool:
    """Whether two thumbnails differ only by noise. Embeddings miss small differences."""
    from PIL import Image, ImageChops, ImageFilter  # Most commands start without it.

    blurred = (Image.open(io.BytesIO(x)).filter(ImageFilter.BoxBlur(1)) for x in (first, second))
    one, other = (image.convert("YCbCr") for image in blurred)
    bands = zip(ImageChops.difference(one, other).split(), _LARGEST_DIFFERENCES, strict=True)
    return one.size == other.size and all(max(band.tobytes()) <= most for band, most in bands)
