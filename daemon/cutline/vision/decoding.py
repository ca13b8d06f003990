"""Image bytes decoded to what a reader sees."""

import io
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image, ImageCms, ImageStat, UnidentifiedImageError

from cutline.arrays import Floats
from cutline.errors import UnreadableImageError
from cutline.vision.formats import open_image, without_warnings
from cutline.vision.metadata import description_in

WORKING_SIDE = 448
"""Images are reduced to this many pixels a side at most, twice what the models see."""
DETAILED_SIDE = 1600
"""The same for reading text and finding small things."""

_FRAMES_TRIED = 24
_FLAT = 2.0
_END_OF_JPEG, _MISSING_GREY = b"\xff\xd9", 128
# Less of a picture might be taken for another.
_LEAST_LEFT = 0.7
_WHITE, _DARK = (255, 255, 255), (32, 32, 32)
_PIXELS_A_STRIP = 1 << 21
# What sets an image of each EXIF orientation upright.
_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


@dataclass(frozen=True)
class Decoded:
    image: Image.Image
    """Upright, in sRGB, on its background."""
    opacity: Image.Image | None
    animated: bool
    elongation: float
    """The file's longer side over its shorter."""
    embedded: str | None
    """The description that the file holds."""

    @property
    def is_blank(self) -> bool:
        return _is_flat(self.image)


@without_warnings()
def decode(content: bytes, side: int = WORKING_SIDE) -> Decoded:
    try:
        source = _loaded(content, side)
        # The further frames of a TIFF or a camera's MPO are pages and previews.
        may_move = source.format in ("GIF", "PNG", "WEBP", "AVIF")
        animated = may_move and getattr(source, "is_animated", False)
        decoded = _flatten(source, side, animated=animated)
        with suppress(EOFError):
            while animated and decoded.is_blank and source.tell() < _FRAMES_TRIED:
                source.seek(source.tell() + 1)
                decoded = _flatten(source, side, animated=True)
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not an image in a format that Cutline reads") from error
    except UnreadableImageError:
        raise
    except MemoryError as error:
        raise UnreadableImageError("image is too large for the free memory") from error
    except Exception as error:  # Pillow has no one kind of error for a bad file.
        raise UnreadableImageError("image is damaged") from error
    return decoded


def _loaded(content: bytes, side: int) -> Image.Image:
    source = open_image(content, side)
    source.draft(None, (side, side))
    try:
        source.load()
    except OSError:
        if source.format not in ("JPEG", "MPO"):
            raise
        # Told that the file ends here, the decoder leaves the missing rows grey.
        source = open_image(content + _END_OF_JPEG, side)
        source.draft(None, (side, side))
        rows = np.asarray(source.convert("L").resize((16, source.height)))
        height = len(np.trim_zeros((rows != _MISSING_GREY).any(axis=1), "b"))
        if height < _LEAST_LEFT * source.height:
            raise
        return source.crop((0, 0, source.width, height))
    return source


def _flatten(source: Image.Image, longest: int, *, animated: bool) -> Decoded:
    source.load()
    elongation, embedded = max(source.size) / min(source.size), description_in(source)
    # Each side shrinks by itself if need be, so that a long strip keeps some height.
    scale = min(longest / max(source.size), 1)
    width, height = (max(round(side * scale), min(side, longest // 4)) for side in source.size)
    image = _shrunk(source, width, height)
    # Browsers ignore damaged metadata. Pillow's own turning would write all of it again, and fail.
    with suppress(Exception):
        image = image.transpose(_TURNS[source.getexif()[ExifTags.Base.Orientation]])
    opacity = image.getchannel("A") if image.mode == "RGBA" else None
    opaque = image if opacity is None else image.convert("RGB")
    colour = _in_srgb(opaque, source.info.get("icc_profile"))
    if opacity is None:
        return Decoded(colour, None, animated, elongation, embedded)
    # The page's own background is unknown here. A white drawing was made for a dark one.
    is_white = opacity.getbbox() and ImageStat.Stat(colour.convert("L"), opacity).mean[0] > 235
    background = Image.new("RGB", colour.size, _DARK if is_white else _WHITE)
    return Decoded(
        Image.composite(colour, background, opacity), opacity, animated, elongation, embedded
    )


def _shrunk(source: Image.Image, width: int, height: int) -> Image.Image:
    """Averaged down strip by strip first, since each step would copy the whole of a huge image."""
    across, down = max(source.width // (2 * width), 1), max(source.height // (2 * height), 1)
    rows = max(_PIXELS_A_STRIP // (source.width * down), 1) * down
    tops = range(0, source.height, rows)
    boxes = [(0, top, source.width, min(top + rows, source.height)) for top in tops]
    brightest = None
    if source.mode.startswith(("I", "F")):
        brightest = max(float(_levels(source.crop(box)).max()) for box in boxes) or 1
    strips = [_eight_bit(source.crop(box), brightest).reduce((across, down)) for box in boxes]
    reduced = Image.new(strips[0].mode, (strips[0].width, sum(strip.height for strip in strips)))
    for strip, box in zip(strips, boxes, strict=True):
        reduced.paste(strip, (0, box[1] // down))
    whole = (0, 0, source.width / across, source.height / down)
    return reduced.resize((width, height), Image.Resampling.BICUBIC, whole)


def _levels(image: Image.Image) -> Floats:
    return np.nan_to_num(np.asarray(image, np.float32)).clip(0)


def _eight_bit(image: Image.Image, brightest: float | None) -> Image.Image:
    if brightest:  # Pillow would clip deeper greys to white.
        return Image.fromarray((_levels(image) * (255 / brightest)).astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("RGB", "CMYK", "L") else image.convert("RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):  # Browsers ignore a broken profile too.
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            srgb = ImageCms.createProfile("sRGB")
            image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
    return image.convert("RGB")


def _is_flat(image: Image.Image) -> bool:
    statistics = ImageStat.Stat(image)
    # A few thin lines on white vary little, but they are far from white.
    widest_range = max(high - low for low, high in statistics.extrema)
    return max(statistics.stddev) < _FLAT and widest_range < 48
