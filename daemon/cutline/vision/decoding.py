"""Image bytes decoded to what a reader sees."""

import io
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageCms, ImageOps, ImageStat, UnidentifiedImageError

from cutline.errors import UnreadableImageError
from cutline.vision.formats import open_image

WORKING_SIDE = 448
"""Images are reduced to this many pixels a side at most, twice what the models see."""
DETAILED_SIDE = 1600
"""The same for reading text and finding small things."""

_FRAMES_TRIED = 24
_FLAT = 2.0
_WHITE, _DARK = (255, 255, 255), (32, 32, 32)


@dataclass(frozen=True)
class Decoded:
    image: Image.Image
    """Upright, in sRGB, on its background."""
    opacity: Image.Image | None
    animated: bool
    elongation: float
    """The file's longer side over its shorter."""

    @property
    def is_blank(self) -> bool:
        return _is_flat(self.image)


def decode(content: bytes, side: int = WORKING_SIDE) -> Decoded:
    try:
        source = open_image(content, side)
        source.draft(None, (side, side))
        # The further frames of a TIFF or a camera's MPO are pages and previews.
        animated = source.format in ("GIF", "PNG", "WEBP", "AVIF") and getattr(
            source, "is_animated", False
        )
        decoded = _flatten(source, side, animated=animated)
        with suppress(EOFError):
            while animated and decoded.is_blank and source.tell() < _FRAMES_TRIED:
                source.seek(source.tell() + 1)
                decoded = _flatten(source, side, animated=True)
    except UnidentifiedImageError as error:
        raise UnreadableImageError("not an image in a format that Cutline reads") from error
    except (OSError, ValueError, SyntaxError, RuntimeError) as error:
        raise UnreadableImageError("image is damaged") from error
    return decoded


def _flatten(source: Image.Image, longest: int, *, animated: bool) -> Decoded:
    image = _eight_bit(ImageOps.exif_transpose(source))
    elongation = max(image.size) / min(image.size)
    # Each side shrinks by itself if need be, so that a long strip keeps some height.
    scale = min(longest / max(image.size), 1)
    size = [max(round(side * scale), min(side, longest // 4)) for side in image.size]
    image = image.resize((size[0], size[1]), Image.Resampling.BICUBIC, reducing_gap=2)
    opacity = image.getchannel("A") if image.mode == "RGBA" else None
    colour = _in_srgb(
        image if opacity is None else image.convert("RGB"), source.info.get("icc_profile")
    )
    if opacity is None:
        return Decoded(colour, None, animated, elongation)
    # The page's own background is unknown here. A white drawing was made for a dark one.
    is_white = (
        opacity.getbbox() is not None and ImageStat.Stat(colour.convert("L"), opacity).mean[0] > 235
    )
    background = Image.new("RGB", colour.size, _DARK if is_white else _WHITE)
    return Decoded(Image.composite(colour, background, opacity), opacity, animated, elongation)


def _eight_bit(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):
        # Pillow would clip these to white.
        values = np.nan_to_num(np.asarray(image, np.float32))
        return Image.fromarray((values.clip(0) * (255 / (values.max() or 1))).astype(np.uint8))
    if image.has_transparency_data:
        return image.convert("RGBA")
    return image if image.mode in ("RGB", "CMYK", "L") else image.convert("RGB")


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):  # Browsers ignore a broken profile too.
            source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
            image = (
                ImageCms.profileToProfile(
                    image, source, ImageCms.createProfile("sRGB"), outputMode="RGB"
                )
                or image
            )
    return image.convert("RGB")


def _is_flat(image: Image.Image) -> bool:
    statistics = ImageStat.Stat(image)
    # A few thin lines on white vary little, but they are far from white.
    return (
        max(statistics.stddev) < _FLAT and max(high - low for low, high in statistics.extrema) < 48
    )
