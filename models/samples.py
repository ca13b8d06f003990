"""Small pages around one photo, for fitting and testing."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from tempfile import TemporaryDirectory

from cutline.api import describe_open_page
from cutline.engine import Engine
from cutline.library.entries import IndexedImage, Origin
from cutline.library.indexing import indexed
from cutline.library.store import Library
from cutline.page.markup import read_html
from cutline.records import Description, Request, Update
from cutline.sources.page import OpenPage

Around = tuple[str, str]
"""The paragraphs before and after."""


def page_with(caption: str, content: bytes | None, around: Around = ("", "")) -> OpenPage:
    figure = f"<figure><img src=x.jpg><figcaption>{escape(caption)}</figcaption></figure>"
    before, after = (f"<p>{escape(text)}</p>" for text in around)
    html = f"<html lang=en><article>{before}{figure}{after}"
    return OpenPage(read_html(html, ""), lambda *_: content)


def described(
    engine: Engine, caption: str, content: bytes | None = None, around: Around = ("", "")
) -> Description:
    return describe_open_page(engine, "", page_with(caption, content, around), Request()).images[0]


def captioned(
    engine: Engine, caption: str, content: bytes | None, source: str = ""
) -> IndexedImage:
    update = Update(0, described(engine, caption, content), True)
    return indexed(engine, Origin(source, None, {}), update, content)


@contextmanager
def scratch_library() -> Iterator[Library]:
    with TemporaryDirectory() as home:
        os.environ["CUTLINE_HOME"] = home
        with Library() as library:
            yield library
