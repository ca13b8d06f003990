"""Failures that the user can act on. Their messages are shown as they are."""

import re

_LOGIN = re.compile(r"(?<=://)[^/?#\s]*@")


class CutlineError(Exception):
    """The base of every expected failure."""

    exit_status = 1

    def __init__(self, message: str) -> None:
        super().__init__(_LOGIN.sub("", message))  # A library may have quoted an address.


class UsageError(CutlineError):
    """A command was given something that it cannot work with."""

    exit_status = 2


class RequestError(UsageError, ValueError):
    """A depth, labels or a question that cannot be used."""


class SourceError(CutlineError):
    """A page or file could not be read."""


class UnreadableImageError(CutlineError):
    """Bytes could not be decoded as an image."""


class ModelError(CutlineError):
    """A model could not be downloaded, converted or loaded."""


class LibraryError(CutlineError):
    """The library could not be opened, read or written."""


def explain_or_reraise(error: BaseException) -> str:
    """What to say of a fault of Cutline's own, which must cost one image or page and no more.

    Raises again what has to end the whole run. A panic in a Rust library is no Exception.
    """
    if isinstance(error, KeyboardInterrupt | SystemExit | GeneratorExit | CutlineError):
        raise error
    return _LOGIN.sub("", f"Cutline failed on it: {error!r}")
