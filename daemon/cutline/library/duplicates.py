"""Telling the same picture in other bytes, as each screenshot has, from one that resembles it."""

import io
from typing import TYPE_CHECKING

from cutline.records import Description

if TYPE_CHECKING:
    from PIL import Image

_THUMBNAIL_SIDE = 256
# In brightness, blueness and redness, of 255. Saving a picture again as JPEG stays below these.
_LARGEST_DIFFERENCES = (10, 20, 20)


def thumbnail_of(image: "Image.Image") -> bytes:
    small, jpeg = image.copy(), io.BytesIO()
    small.thumbnail((_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    small.save(jpeg, "JPEG", quality=75)
    return jpeg.getvalue()


def read_differently(first: Description, second: Description) -> bool:
    """A thumbnail may be too small to show what the text does."""
    is_read = first.text is not None and second.text is not None
    return first.sha256 != second.sha256 and is_read and first.text != second.text


def look_the_same(first: bytes, second: bytes) -> bool:
    """Whether two thumbnails differ only by noise. Embeddings take two bank statements for one."""
    from PIL import Image, ImageChops, ImageFilter  # Most commands start without it.

    one, other = (
        Image.open(io.BytesIO(jpeg)).filter(ImageFilter.BoxBlur(1)).convert("YCbCr")
        for jpeg in (first, second)
    )
    return one.size == other.size and all(
        max(band.tobytes()) <= largest
        for band, largest in zip(
            ImageChops.difference(one, other).split(), _LARGEST_DIFFERENCES, strict=True
        )
    )
