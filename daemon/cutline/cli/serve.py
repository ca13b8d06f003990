"""cutline serve"""

import asyncio
import os
import signal
import sys
from argparse import Namespace
from contextlib import suppress

from cutline.cli.console import complain, show_warnings
from cutline.engine import Engine
from cutline.server import HOST
from cutline.server.daemon import running_daemon


def run(options: Namespace) -> int:
    show_warnings()
    asyncio.run(_serve(options.port, options.idle_exit))
    # The worker may be inside a model, where an orderly exit would wait for it or abort.
    sys.stderr.flush()
    os._exit(0)


async def _serve(port: int, idle_exit: float | None) -> None:
    async with running_daemon(Engine(), port) as daemon:
        with suppress(NotImplementedError):  # Windows has no signal handlers here.
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, daemon.stop_requested.set)
        complain(f"listening on http://{HOST}:{daemon.port}")
        reported = dict.fromkeys(daemon.service.models, "unused")
        while not daemon.stop_requested.is_set():
            is_preparing = daemon.service.stale > 0
            for depth, models in daemon.service.models.items():
                is_preparing |= models.readiness.state == "preparing"
                if (news := models.readiness.detail or models.readiness.state) != reported[depth]:
                    complain(f"{depth}: {news}")
                    reported[depth] = news
            if idle_exit and not is_preparing and daemon.routes.idle_seconds > idle_exit:
                return
            daemon.service.pages.expire()
            with suppress(TimeoutError):
                await asyncio.wait_for(daemon.stop_requested.wait(), 1)
