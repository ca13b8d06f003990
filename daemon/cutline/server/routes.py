"""The daemon's HTTP interface."""

import asyncio
import hmac
import logging
import os
import traceback
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from itertools import islice

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from cutline import __version__
from cutline.errors import CutlineError, ModelError
from cutline.pipeline import Update, describe_page
from cutline.records import SCHEMA
from cutline.server import credentials
from cutline.server.client import HOST
from cutline.server.messages import MAX_BODY_BYTES, DescribeRequest, Status
from cutline.server.worker import Worker

_log = logging.getLogger(__name__)

MOST_REQUESTS = 64


def _json(body: object, status: int = 200) -> web.Response:
    return web.Response(
        body=msgspec.json.encode(body), status=status, content_type="application/json"
    )


class Routes:
    def __init__(self, port: int, worker: Worker, stop: Callable[[], None]) -> None:
        self._port = port
        self._token = credentials.token()
        self._worker = worker
        self._stop = stop
        self._open_requests = 0

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard], client_max_size=MAX_BODY_BYTES)
        application.add_routes(
            [
                web.get("/v1/handshake", self._handshake),
                web.get("/v1/status", self._status),
                web.post("/v1/describe", self._describe),
                web.post("/v1/stop", self._shut_down),
            ]
        )
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site can point its own name at this address, but the Host header then gives it away.
        if request.headers.get("Host") not in (f"{HOST}:{self._port}", f"localhost:{self._port}"):
            return _json({"error": "unexpected Host header"}, 403)
        given = request.headers.get("Authorization", "").encode(errors="replace")
        if request.path != "/v1/handshake" and not hmac.compare_digest(
            given, f"Bearer {self._token}".encode()
        ):
            return _json({"error": "missing or wrong token"}, 401)
        try:
            return await handler(request)
        except web.HTTPClientError as error:
            return _json({"error": error.text}, error.status)

    async def _handshake(self, request: web.Request) -> web.Response:
        proof = credentials.proof(self._token, self._port, request.query.get("nonce", ""))
        return _json({"proof": proof, "version": __version__})

    async def _status(self, request: web.Request) -> web.Response:
        return _json(Status(__version__, SCHEMA, os.getpid(), self._worker.readiness))

    async def _shut_down(self, request: web.Request) -> web.Response:
        self._stop()
        return _json({"stopping": True})

    async def _describe(self, request: web.Request) -> web.StreamResponse:
        if (request.content_length or 0) > MAX_BODY_BYTES:
            return _json({"error": f"a request may have at most {MAX_BODY_BYTES >> 20} MB"}, 413)
        if self._open_requests >= MOST_REQUESTS:
            return _json({"error": "too many requests are waiting"}, 429)
        self._open_requests += 1
        try:
            return await self._answer(request)
        finally:
            self._open_requests -= 1

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        try:
            job = await asyncio.to_thread(
                msgspec.json.decode, await request.read(), type=DescribeRequest
            )
        except (ValueError, RecursionError) as error:
            return _json({"error": str(error)}, 400)
        response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
        await response.prepare(request)
        last: object = {"done": True}
        try:
            async with aclosing(self._lines(job)) as lines:
                async for batch in lines:
                    await response.write(msgspec.json.Encoder().encode_lines(batch))
        except ConnectionError:
            return response
        except CutlineError as error:
            last = {"error": str(error)}
        except Exception as error:
            # The error's own message might quote the page, which logs never hold.
            _log.error(
                "%s in:\n%s",
                type(error).__name__,
                "".join(traceback.format_tb(error.__traceback__)),
            )
            last = {"error": "Cutline failed on this page; the daemon's output says where"}
        await response.write(msgspec.json.encode(last) + b"\n")
        return response

    async def _lines(
        self, job: DescribeRequest
    ) -> AsyncGenerator[list[Update] | list[dict[str, str]], None]:
        updates = describe_page(job.page(), job.depth, only=job.only)
        # Captions need no model, so they wait for none.
        count = len(job.snapshot.pictures if job.only is None else job.only)
        first = await asyncio.to_thread(list, islice(updates, count))
        yield first
        if all(update.final for update in first):
            return
        if self._worker.readiness.state == "failed":
            self._worker.prepare()
        while self._worker.readiness.state == "preparing":
            yield [{"waiting": self._worker.readiness.detail}]
            await asyncio.sleep(0.5)
        if self._worker.readiness.state == "failed":
            raise ModelError(self._worker.readiness.detail)
        while update := await self._worker.run(
            lambda: next(updates, None), urgent=job.asked is not None
        ):
            yield [update]
