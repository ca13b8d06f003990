"""The command line's grammar. A command's own module is imported only when it runs."""

import argparse
import importlib
import os
import sys

from cutline import __version__
from cutline.errors import CutlineError

DEFAULT_PORT = 28854


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cutline",
        description="Tells you what the pictures on a web page are, on your own computer.",
    )
    parser.add_argument("--version", action="version", version=f"cutline {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}."
        )

    describe = command("describe", "describe the images of pages or image files")
    describe.add_argument(
        "sources", nargs="+", metavar="SOURCE", help="a URL, a saved page or an image file"
    )
    describe.add_argument(
        "--depth",
        choices=["captions", "facets", "full"],
        default="facets",
        help="captions needs no model; full adds boxes, text and a sentence (default: facets)",
    )
    describe.add_argument("--json", action="store_true", help="print one line of JSON a source")
    describe.add_argument("--html", metavar="FILE", help="also write an annotated report")
    describe.add_argument("--labels", metavar="FILE", help="look for these labels, one a line")
    describe.add_argument("--ask", metavar="TEXT", help="ask this of each image, at depth full")
    describe.add_argument("--no-render", action="store_true", help="use no browser, and no layout")

    command("demo", "show Cutline at work on a sample page")
    serve = command("serve", "run the daemon that the extension talks to")
    serve.add_argument(
        "--port",
        type=_port,
        default=DEFAULT_PORT,
        metavar="N",
        help="0 for any (default: %(default)s)",
    )
    serve.add_argument(
        "--idle-exit", type=float, metavar="SECONDS", help="exit after so long without work"
    )
    command("pair", "show how to connect the extension to the daemon")
    command("status", "say whether the daemon is running")
    command("stop", "stop the daemon")
    return parser


def main() -> int:
    options = _parser().parse_args()
    try:
        status: int = importlib.import_module(f"cutline.cli.{options.command}").run(options)
        sys.stdout.flush()
    except CutlineError as error:
        from cutline.cli.console import complain

        complain(str(error))
        return error.exit_status
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The reader has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return status
