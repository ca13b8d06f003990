"""The library as the daemon uses it. All but the static methods belong on the models' thread."""

from functools import cached_property
from typing import TYPE_CHECKING

from cutline import caches, folders
from cutline.library import store
from cutline.library.duplicates import thumbnail_of
from cutline.library.entries import Found, Search
from cutline.library.selection import Selection
from cutline.library.store import Library
from cutline.pipeline import describer
from cutline.records import PageDescription, Update
from cutline.server.messages import KeepRequest

if TYPE_CHECKING:
    from cutline.library.search import Searcher


class Shelf:
    def __init__(self) -> None:
        self._library = Library()

    @cached_property
    def _searcher(self) -> "Searcher":
        from cutline.library.search import Searcher

        return Searcher(self._library, describer())

    def keep(self, origin: PageDescription, update: Update, content: bytes | None) -> int:
        from cutline.library.keeping import keepsake_of

        keepsake = keepsake_of(origin, update.picture, update.description, content, describer())
        with self._library:
            return self._library.keep(origin.source, origin.title, [keepsake])[0]

    def search(self, search: Search) -> Found:
        with self._library:
            return self._searcher.search(search)

    def forget(self, selection: Selection) -> int:
        try:
            return store.forget(selection)
        finally:
            vars(self).pop("_searcher", None)
            describer().forget()
            caches.clear_all()

    @staticmethod
    def is_empty() -> bool:
        if not folders.library().exists():
            return True
        with Library() as library:
            return not library.state()[1]

    @staticmethod
    def thumbnail(image: int) -> bytes | None:
        with Library() as library:
            return library.thumbnail(image)

    @staticmethod
    def kept_as(job: KeepRequest) -> int | None:
        from cutline.vision.decoding import decode

        if not folders.library().exists():
            return None
        thumbnail = thumbnail_of(decode(job.image).image)
        with Library() as library:
            return library.kept_as(job.source, job.description, thumbnail)
