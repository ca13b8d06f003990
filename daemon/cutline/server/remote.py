"""Having the running daemon describe a page, so that this process loads no model."""

import secrets
from collections.abc import Iterator

import msgspec

from cutline import __version__, pipeline
from cutline.errors import SourceError
from cutline.records import Request, Update
from cutline.server import client
from cutline.server.messages import DescribeRequest
from cutline.sources.page import OpenPage

IMAGES_A_REQUEST = 8

_BYTES_A_REQUEST = 8 << 20
_GONE = 410


def usable_port() -> int | None:
    """A daemon of another version would answer otherwise."""
    port = client.running_port()
    return port if port and client.version(port) == __version__ else None


def describe_page(
    port: int, page: OpenPage, request: Request, remember: str | None
) -> Iterator[Update]:
    """Like the pipeline's own. `remember` is the address under which the images are kept."""
    first = list(pipeline.describe_page(page, Request("captions")))
    wanted = [update.picture for update in first if update.description.role == "content"]
    for update in first:
        yield Update(update.picture, update.description, update.description.role != "content")
    job = DescribeRequest(
        snapshot=page.snapshot,
        page=secrets.token_hex(16) if len(wanted) > IMAGES_A_REQUEST else None,
        asked=page.asked,
        remember=remember,
        **msgspec.structs.asdict(request),
    )
    for images in _batches(page, wanted):
        job.images, job.only = images, list(images)
        try:
            yield from _updates(port, job)
        except client.RefusalError as refusal:
            if refusal.status != _GONE:
                raise SourceError(str(refusal)) from refusal
            job.snapshot = page.snapshot
            yield from _updates(port, job)
        job.snapshot = None if job.page else page.snapshot


def _batches(page: OpenPage, wanted: list[int]) -> Iterator[dict[int, bytes]]:
    images: dict[int, bytes] = {}
    for picture in wanted:
        images[picture] = page.content(picture) or b""
        is_full = (
            len(images) == IMAGES_A_REQUEST or sum(map(len, images.values())) > _BYTES_A_REQUEST
        )
        if is_full or picture == wanted[-1]:
            yield images
            images = {}


def _updates(port: int, job: DescribeRequest) -> Iterator[Update]:
    for line in client.lines(port, "/v1/describe", job):
        if "error" in line:
            raise SourceError(line["error"])
        if line.get("final"):
            yield msgspec.convert(line, Update)
