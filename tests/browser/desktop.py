"""Programs on a virtual screen, and its real mouse and keys."""

import subprocess
from contextlib import contextmanager


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def xdotool(*arguments):
    return subprocess.run(["xdotool", *map(str, arguments)], capture_output=True, text=True).stdout


def key(*keys):
    xdotool("key", "--delay", 100, *keys)


def windows():
    return set(xdotool("search", "--onlyvisible", "--name", "").split())
