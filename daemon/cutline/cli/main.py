"""Running a command, whose own module is imported only then."""

import importlib
import io
import os
import sys

from cutline.cli.arguments import parser
from cutline.errors import CutlineError


def main() -> int:
    options = parser().parse_args()
    from cutline.process import trim_startup  # Help need not wait for it.

    trim_startup()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status: int = importlib.import_module(f"cutline.cli.{options.command}").run(options)
        sys.stdout.flush()
    except CutlineError as error:
        return _fail(str(error), error.exit_status)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # The reader has had enough.
            return 141
        cause = (error.strerror or str(error)).lower()
        return _fail(f"{error.filename}: {cause}" if error.filename else cause, 1)
    return status


def _fail(message: str, status: int) -> int:
    from cutline.cli.console import complain

    complain(message)
    return status
