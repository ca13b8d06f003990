"""The library as the daemon uses it. The class's methods belong on the models' thread."""

from typing import TYPE_CHECKING

from cutline import folders
from cutline.engine import Engine
from cutline.library import store
from cutline.library.duplicates import thumbnail_of
from cutline.library.entries import Found, Origin, Search
from cutline.library.selection import Selection
from cutline.library.store import Library
from cutline.records import Update
from cutline.server.messages import KeepRequest

# What needs the models' libraries is imported on first use, so that the daemon answers at once.
if TYPE_CHECKING:
    from cutline.library.search import Searcher


class LibraryService:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._searcher: Searcher | None = None

    def keep(self, origin: Origin, update: Update, content: bytes | None) -> int:
        from cutline.library.indexing import indexed

        image = indexed(self._engine, origin, update, content)
        with Library() as library:
            return library.keep(origin.source, origin.title, [image])[0]

    def search(self, search: Search) -> Found:
        from cutline.library.search import Searcher

        self._searcher = self._searcher or Searcher(self._engine)
        return self._searcher.search(search)

    def reindex(self, seconds: float) -> int:
        from cutline.library.indexing import reindex

        return 0 if store.is_empty() else reindex(self._engine, seconds)

    def forget(self, selection: Selection) -> int:
        try:
            return store.forget(selection)
        finally:
            self._searcher = None
            self._engine.forget()


def thumbnail(image: int) -> bytes | None:
    with Library() as library:
        return library.thumbnail(image)


def kept_as(job: KeepRequest) -> int | None:
    """It uses no engine, so that it need not wait for the models' thread."""
    from cutline.vision.decoding import decode

    if not folders.library().exists():
        return None
    with Library() as library:
        return library.kept_as(job.source, job.description, lambda: thumbnail_of(decode(job.image)))
