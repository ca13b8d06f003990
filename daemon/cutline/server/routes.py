"""The daemon's HTTP interface."""

import asyncio
import hmac
import logging
import os
import time
import traceback
from collections.abc import Callable
from contextlib import aclosing

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler

from cutline import __version__
from cutline.errors import CutlineError, UnreadableImageError, UsageError
from cutline.library.entries import Search
from cutline.library.selection import Selection
from cutline.records import SCHEMA, Done, Failure, Kept
from cutline.server import HOST, credentials, library
from cutline.server.messages import MAX_BODY_BYTES, AskRequest, DescribeRequest, KeepRequest, Status
from cutline.server.pages import UnknownPageError
from cutline.server.service import Lines, Service

_log = logging.getLogger(__name__)

MOST_REQUESTS = 64


def _json(body: object, status: int = 200) -> web.Response:
    content = msgspec.json.encode(body)
    return web.Response(body=content, status=status, content_type="application/json")


class Routes:
    def __init__(self, port: int, service: Service, stop: Callable[[], None]) -> None:
        self._port = port
        self._token = credentials.token()
        self._service = service
        self._stop = stop
        self._open_requests = 0
        self._last_use = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._open_requests else time.monotonic() - self._last_use

    def application(self) -> web.Application:
        middlewares = self._guard, self._admit
        application = web.Application(middlewares=middlewares, client_max_size=MAX_BODY_BYTES)
        application.on_response_prepare.append(_allow_extensions)
        get, post = application.router.add_get, application.router.add_post
        get("/v1/handshake", self._handshake)
        get("/v1/status", self._status)
        post("/v1/describe", self._describe)
        post("/v1/ask", self._ask)
        get("/v1/search", self._search)
        post("/v1/search", self._search)
        get(r"/v1/thumbnail/{image:[0-9]{1,18}}", self._thumbnail)
        post("/v1/keep", self._keep)
        post("/v1/kept", self._kept)
        post("/v1/forget", self._forget)
        post("/v1/stop", self._shut_down)
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        # A site can point its own name at this address, but the Host header then gives it away.
        if request.headers.get("Host") not in (f"{HOST}:{self._port}", f"localhost:{self._port}"):
            return _json(Failure("unexpected Host header"), 403)
        if request.method == "OPTIONS" and _is_from_extension(request):
            return web.Response(status=204)
        given = request.headers.get("Authorization", "").encode(errors="replace")
        has_token = hmac.compare_digest(given, f"Bearer {self._token}".encode())
        if request.path != "/v1/handshake" and not has_token:
            return _json(Failure("missing or wrong token"), 401)
        try:
            return await handler(request)
        except web.HTTPClientError as error:
            return _json(Failure(str(error.text)), error.status)
        except (UsageError, UnreadableImageError) as error:
            return _json(Failure(str(error)), 400)
        except Exception as error:
            return _json(Failure(_explain(error)), 500)

    @web.middleware
    async def _admit(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if request.path in ("/v1/handshake", "/v1/status", "/v1/stop"):
            return await handler(request)
        if (request.content_length or 0) > MAX_BODY_BYTES:
            return _json(Failure(f"a request may have at most {MAX_BODY_BYTES >> 20} MB"), 413)
        if self._open_requests >= MOST_REQUESTS:
            return _json(Failure("too many requests are waiting"), 429)
        self._open_requests += 1
        try:
            return await handler(request)
        finally:
            self._open_requests -= 1
            self._last_use = time.monotonic()

    async def _handshake(self, request: web.Request) -> web.Response:
        proof = credentials.proof(self._token, self._port, request.query.get("nonce", ""))
        return _json({"proof": proof, "version": __version__})

    async def _status(self, request: web.Request) -> web.Response:
        service, process = self._service, (__version__, SCHEMA, os.getpid())
        facets, full = (loader.readiness for loader in service.models.values())
        return _json(Status(*process, facets, full, service.revisions, service.stale))

    async def _shut_down(self, request: web.Request) -> web.Response:
        self._stop()
        return _json({"stopping": True})

    async def _describe(self, request: web.Request) -> web.StreamResponse:
        job = await _body(request, DescribeRequest)
        try:
            page = None if job.context else self._service.pages.page_for(job)
        except UnknownPageError as error:
            raise web.HTTPGone(text=str(error)) from error
        except ValueError as error:
            raise web.HTTPBadRequest(text=str(error)) from error
        return await _stream(request, self._service.describe(job, page))

    async def _ask(self, request: web.Request) -> web.StreamResponse:
        return await _stream(request, self._service.ask(await _body(request, AskRequest)))

    async def _search(self, request: web.Request) -> web.Response:
        try:
            if request.method == "POST":
                search = await _body(request, Search)
            else:
                search = msgspec.convert(dict(request.query), Search, strict=False)
            return _json(await self._service.search(search))
        except msgspec.ValidationError as error:
            raise web.HTTPBadRequest(text=str(error)) from error

    async def _thumbnail(self, request: web.Request) -> web.Response:
        image = int(request.match_info["image"])
        if jpeg := await asyncio.to_thread(library.thumbnail, image):
            headers = {"Cache-Control": "no-store"}
            return web.Response(body=jpeg, content_type="image/jpeg", headers=headers)
        raise web.HTTPNotFound(text="the library has no such thumbnail")

    async def _keep(self, request: web.Request) -> web.Response:
        return _json(Kept(await self._service.keep(await _body(request, KeepRequest))))

    async def _kept(self, request: web.Request) -> web.Response:
        job = await _body(request, KeepRequest)
        return _json(Kept(await asyncio.to_thread(library.kept_as, job)))

    async def _forget(self, request: web.Request) -> web.Response:
        return _json({"forgotten": await self._service.forget(await _body(request, Selection))})


def _is_from_extension(request: web.Request) -> bool:
    return request.headers.get("Origin", "").startswith(("chrome-extension://", "moz-extension://"))


async def _allow_extensions(request: web.Request, response: web.StreamResponse) -> None:
    """A browser takes away the access to this address along with that to all sites."""
    if _is_from_extension(request):
        response.headers["Access-Control-Allow-Origin"] = request.headers["Origin"]
        response.headers["Access-Control-Allow-Headers"] = "Authorization, Content-Type"
        response.headers["Access-Control-Max-Age"] = "7200"


async def _body[Body](request: web.Request, kind: type[Body]) -> Body:
    try:
        return await asyncio.to_thread(msgspec.json.decode, await request.read(), type=kind)
    except (ValueError, RecursionError) as error:
        raise web.HTTPBadRequest(text=str(error)) from error


async def _stream(request: web.Request, lines: Lines) -> web.StreamResponse:
    response = web.StreamResponse(headers={"Content-Type": "application/x-ndjson"})
    await response.prepare(request)
    last: Done | Failure = Done()
    try:
        async with aclosing(lines):
            async for batch in lines:
                await response.write(msgspec.json.Encoder().encode_lines(batch))
    except ConnectionError:
        return response
    except Exception as error:
        last = Failure(_explain(error))
    await response.write(msgspec.json.encode(last) + b"\n")
    return response


def _explain(error: Exception) -> str:
    if isinstance(error, CutlineError):
        return str(error)
    # The error's own message might quote the page, which logs never hold.
    stack = "".join(traceback.format_tb(error.__traceback__))
    _log.error("%s in:\n%s", type(error).__name__, stack)
    return "Cutline failed on this request; the daemon's output says where"
