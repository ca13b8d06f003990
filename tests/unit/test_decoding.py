import io

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps

from cutline.errors import UnreadableImageError
from cutline.vision.decoding import decode
from tests.support import encoded, photo

CAT = photo("chelsea.png").convert("RGB")


def difference(image, expected):
    return np.abs(np.asarray(image, float) - np.asarray(expected.resize(image.size), float)).mean()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "AVIF", "GIF", "BMP", "TIFF"])
def test_every_format_gives_the_same_picture(format):
    assert difference(decode(encoded(CAT, format)).image, CAT) < 5


@pytest.mark.parametrize("format", ["JPEG", "WEBP", "AVIF", "TIFF"])
def test_a_rotated_photo_is_turned_upright(format):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = decode(encoded(CAT.rotate(90, expand=True), format, exif=exif)).image
    assert image.width > image.height
    assert difference(image, CAT) < 5


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_that_is_shrunk_in_strips_comes_out_whole_in_any_orientation(orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    content = encoded(CAT.resize((2703, 1801)), "PNG", exif=exif, compress_level=0)
    assert difference(decode(content).image, ImageOps.exif_transpose(Image.open(io.BytesIO(content)))) < 1  # fmt: skip


def test_cmyk_keeps_its_colours():
    assert difference(decode(encoded(CAT.convert("CMYK"), "JPEG")).image, CAT) < 5


def test_a_colour_profile_is_applied():
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    red, _, blue = decode(
        encoded(Image.new("RGB", (9, 9), "red"), icc_profile=swapped)
    ).image.getpixel((4, 4))
    assert (red < 20, blue > 235) == (True, True)


def test_sixteen_bits_are_scaled_and_not_clipped():
    grey = photo("camera.png")
    deep = Image.fromarray(np.asarray(grey).astype(np.uint16) * 257)
    assert difference(decode(encoded(deep)).image, grey.convert("RGB")) < 3


@pytest.mark.parametrize(("ink", "paper_is_light"), [("black", True), ("white", False)])
def test_a_transparent_drawing_gets_a_ground_that_shows_it(ink, paper_is_light):
    drawing = Image.new("RGBA", (60, 60))
    drawing.paste(ink, (20, 20, 40, 40))
    assert (decode(encoded(drawing)).image.getpixel((0, 0))[0] > 128) == paper_is_light


def test_an_animation_is_seen_at_a_frame_that_is_not_blank():
    decoded = decode(encoded(Image.new("RGB", CAT.size), "GIF", save_all=True, append_images=[CAT]))
    assert decoded.animated
    assert difference(decoded.image, CAT) < 8


@pytest.mark.parametrize("size", [(1, 1), (20_000, 3), (3, 20_000)])
def test_extreme_shapes_decode(size):
    decoded = decode(encoded(Image.new("RGB", size, "teal")))
    assert decoded.is_blank
    assert min(decoded.image.size) == min(size)


def test_an_svg_is_drawn_without_the_files_that_it_names(tmp_path):
    CAT.save(tmp_path / "private.png")
    svg = (
        '<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 10">'
        f'<rect width="20" height="10" fill="#00f"/><image href="{tmp_path}/private.png" width="20" height="10"/></svg>'
    )
    image = decode(svg.encode()).image
    assert image.width == 2 * image.height
    assert image.getcolors() == [(image.width * image.height, (0, 0, 255))]


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (b"<!doctype html><title>Not found</title>", "not an image"),
        (encoded(CAT, "JPEG")[:3000], "damaged"),
        (b"<svg><unclosed></svg>", "damaged"),
        (encoded(Image.new("1", (12_000, 12_000))), "more than 120 megapixels"),
    ],
    ids=["html", "cut", "svg", "huge"],
)
def test_bad_bytes_name_their_problem(content, problem):
    with pytest.raises(UnreadableImageError, match=problem):
        decode(content)
