"""The running daemon, in the place of this process's engine, so that it loads no model."""

from collections.abc import Iterator
from dataclasses import dataclass

import msgspec
from msgspec.structs import asdict, replace

from cutline import __version__
from cutline.errors import SourceError
from cutline.pipeline import Content
from cutline.records import Depth, PageContext, Request, Update
from cutline.server import client
from cutline.server.messages import DescribeRequest, Status

IMAGES_A_REQUEST = 8

_BYTES_A_REQUEST = 8 << 20


@dataclass(frozen=True)
class RemoteEngine:
    port: int
    status: Status

    def revisions(self, depth: Depth) -> dict[str, str]:
        return self.status.revisions[depth]

    def is_ready(self, depth: Depth) -> bool:
        return (self.status.full_models if depth == "full" else self.status.models).state == "ready"

    def describe_images(
        self, page: PageContext, content: Content, request: Request, remember: str | None = None
    ) -> Iterator[Update]:
        """Like the pipeline's own. `remember` is the address under which the images are kept."""
        batch, data = [], {}
        for image in page.images:
            batch.append(image)
            data[image.picture] = content(image.picture) or b""
            size = sum(map(len, data.values()))
            if (
                len(batch) == IMAGES_A_REQUEST
                or size > _BYTES_A_REQUEST
                or image is page.images[-1]
            ):
                context, wanted = replace(page, images=batch), asdict(request)
                job = DescribeRequest(context=context, images=data, remember=remember, **wanted)
                yield from self._updates(job)
                batch, data = [], {}

    def _updates(self, job: DescribeRequest) -> Iterator[Update]:
        try:
            for line in client.lines(self.port, "/v1/describe", job):
                if line.get("final"):
                    yield msgspec.convert(line, Update)
        except client.RefusalError as refusal:
            raise SourceError(str(refusal)) from refusal


def connect() -> RemoteEngine | None:
    """None also for a daemon of another version, which would answer otherwise."""
    port = client.running_port()
    if port and client.version(port) == __version__:
        return RemoteEngine(port, client.status(port))
    return None
