"""Snapshots that are held by name, so that the page stage runs once for many requests."""

from cachetools import TTLCache

from cutline.errors import CutlineError
from cutline.page.figures import Figures
from cutline.page.snapshot import Snapshot
from cutline.pipeline import read_page
from cutline.records import PageContext, Update
from cutline.server.messages import DescribeRequest
from cutline.sources.page import OpenPage

_HELD_NODES, _HELD_SECONDS = 300_000, 600
_LEAST_NODES = 5000


class UnknownPageError(CutlineError):
    pass


class HeldPage:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self._unasked: Figures | None = None

    def read(self, job: DescribeRequest) -> tuple[list[Update], PageContext]:
        figures, asked = self._unasked, job.asked
        if figures is None or (asked is not None and not figures.all[asked].is_content):
            figures = Figures(self.snapshot, asked)
            self._unasked = figures if asked is None else self._unasked
        page = OpenPage(self.snapshot, lambda picture, _: job.content(picture))
        return read_page(page, figures, job.request().depth, job.only)


class HeldPages(TTLCache[str, HeldPage]):
    def __init__(self) -> None:
        super().__init__(_HELD_NODES, _HELD_SECONDS, getsizeof=_size)

    def page_for(self, job: DescribeRequest) -> HeldPage:
        """Raises UnknownPageError, or ValueError if the job names pictures that the page lacks."""
        page = HeldPage(job.snapshot) if job.snapshot else self.get(job.page or "")
        if page is None:
            raise UnknownPageError("this page is no longer held; send its snapshot again")
        named = [*job.images, *(job.only or []), *([] if job.asked is None else [job.asked])]
        if not all(0 <= picture < len(page.snapshot.pictures) for picture in named):
            raise ValueError("images, only and asked must name pictures of the snapshot")
        if job.page:
            self[job.page] = page
        return page


def _size(page: HeldPage) -> int:
    return min(max(len(page.snapshot.nodes), _LEAST_NODES), _HELD_NODES)
