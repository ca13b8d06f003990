"""The library as the daemon uses it. All but the static methods belong on the models' thread."""

from functools import cached_property
from typing import TYPE_CHECKING

from cutline import folders
from cutline.library.entries import Found, Search, Selection
from cutline.library.store import Library
from cutline.pipeline import describer
from cutline.records import PageDescription, Update

if TYPE_CHECKING:
    from cutline.library.search import Searcher


class Shelf:
    @cached_property
    def _library(self) -> Library:
        return Library()

    @cached_property
    def _searcher(self) -> "Searcher":
        from cutline.library.search import Searcher

        return Searcher(self._library, describer())

    def keep(self, origin: PageDescription, update: Update, content: bytes | None) -> int:
        from cutline.library.keeping import keepsake_of

        keepsake = keepsake_of(origin, update.picture, update.description, content, describer())
        return self._library.keep(origin.source, origin.title, [keepsake])[0]

    def search(self, search: Search) -> Found:
        return self._searcher.search(search)

    def forget(self, selection: Selection) -> int:
        vars(self).pop("_searcher", None)
        describer().forget()
        return self._library.forget(selection)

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
