"""cutline serve"""

import asyncio
import os
import signal
import sys
from argparse import Namespace
from contextlib import suppress

from cutline.cli.console import complain, show_warnings
from cutline.server.client import HOST
from cutline.server.daemon import running_daemon


def run(options: Namespace) -> int:
    show_warnings()
    asyncio.run(_serve(options.port))
    # The worker may be inside a model, where an orderly exit would wait for it or abort.
    sys.stderr.flush()
    os._exit(0)


async def _serve(port: int) -> None:
    async with running_daemon(port) as daemon:
        with suppress(NotImplementedError):  # Windows has no signal handlers here.
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, daemon.stop_requested.set)
        complain(f"listening on http://{HOST}:{daemon.port}; `cutline pair` connects the extension")
        reported = None
        while not daemon.stop_requested.is_set():
            readiness = daemon.worker.readiness
            if readiness != reported:
                complain(readiness.detail or readiness.state)
                reported = readiness
            with suppress(TimeoutError):
                await asyncio.wait_for(daemon.stop_requested.wait(), 1)
