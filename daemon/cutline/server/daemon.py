"""The daemon's life: one for each home folder, on the loopback address only."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from aiohttp import web
from filelock import FileLock, Timeout

from cutline.engine import Engine
from cutline.errors import CutlineError
from cutline.server import HOST
from cutline.server.client import lock_file, port_file
from cutline.server.routes import Routes
from cutline.server.service import Service


@dataclass(frozen=True)
class Daemon:
    port: int
    service: Service
    routes: Routes
    stop_requested: asyncio.Event


@asynccontextmanager
async def running_daemon(engine: Engine, port: int) -> AsyncIterator[Daemon]:
    try:
        lock = FileLock(lock_file()).acquire(blocking=False)
    except Timeout as error:
        raise CutlineError("a daemon is running already; `cutline stop` stops it") from error
    with lock, _listening(port) as listener:
        port, service, stop_requested = listener.getsockname()[1], Service(engine), asyncio.Event()
        daemon = Daemon(port, service, Routes(port, service, stop_requested.set), stop_requested)
        application = daemon.routes.application()
        runner = web.AppRunner(
            application, handler_cancellation=True, access_log=None, shutdown_timeout=1
        )
        await runner.setup()
        reindexing = asyncio.create_task(service.reindex())
        try:
            await web.SockSite(runner, listener).start()
            port_file().write_text(str(daemon.port), "ascii")
            service.models["facets"].start()
            yield daemon
        finally:
            reindexing.cancel()
            await runner.cleanup()
            port_file().unlink(missing_ok=True)


def _listening(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise CutlineError(
            f"cannot listen on port {port}, which may be in use; choose another with --port"
        ) from error
