"""The description that a photographer, an agency or a photo program has put into an image file."""

import re
from collections.abc import Iterator
from contextlib import suppress

from lxml import etree
from PIL import ExifTags, Image, IptcImagePlugin
from PIL.ImageFile import ImageFile
from w3lib.encoding import html_to_unicode

_LONGEST = 1000
_IPTC_CAPTION = (2, 120)
_XMP_DESCRIPTION = ".//{http://purl.org/dc/elements/1.1/}description//{*}li"
# What cameras and programs write there by themselves.
_AUTOMATIC = re.compile(
    r"[^a-z]*\bDIGITAL CAMERA|\S+( \S+)?$|<|(?i:created|processed|made|generated) (with|by)\b"
)


def description_in(image: Image.Image) -> str | None:
    # Browsers ignore damaged metadata, and Pillow has no one kind of error for it.
    for read in (_of_xmp, _of_iptc, _of_exif):
        with suppress(Exception):
            for written in read(image):
                text = " ".join("".join(filter(str.isprintable, word)) for word in written.split())
                is_spaceless = len(text) > 5 and not text.isascii()  # As Chinese is.
                if text and (is_spaceless or not _AUTOMATIC.match(text)):
                    return text[:_LONGEST]
    return None


def _of_xmp(image: Image.Image) -> Iterator[str]:
    if packet := image.info.get("xmp"):
        root = etree.fromstring(packet.strip(b"\0 "), etree.XMLParser(resolve_entities=False))
        yield from (item.text or "" for item in root.iterfind(_XMP_DESCRIPTION))


def _of_iptc(image: Image.Image) -> Iterator[str]:
    fields = IptcImagePlugin.getiptcinfo(image) if isinstance(image, ImageFile) else None
    if isinstance(caption := (fields or {}).get(_IPTC_CAPTION), bytes):
        yield html_to_unicode(None, caption)[1]


def _of_exif(image: Image.Image) -> Iterator[str]:
    # The standard says ASCII and Pillow reads Latin-1, but programs write UTF-8.
    written = image.getexif().get(ExifTags.Base.ImageDescription, "")
    yield html_to_unicode(None, written.encode("latin-1"))[1]
    yield image.info.get("Description", "")
