"""Messages, which go to standard error."""

import logging
import re
import sys

import msgspec

# Control and direction characters in a page's text could redraw or reorder the terminal.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]+")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def complain(message: str) -> None:
    print(f"cutline: {printable(message)}", file=sys.stderr)


def print_json(record: object) -> None:
    sys.stdout.buffer.write(msgspec.json.encode(record) + b"\n")
    sys.stdout.flush()


class _Complaints(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        for line in record.getMessage().splitlines():
            complain(line)


def show_warnings() -> None:
    logging.getLogger("cutline").addHandler(_Complaints())
