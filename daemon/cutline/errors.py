"""Failures that the user can act on. Their messages are shown as they are."""


class CutlineError(Exception):
    """The base of every expected failure."""

    exit_status = 1


class UsageError(CutlineError):
    """A command was given something that it cannot work with."""

    exit_status = 2


class SourceError(CutlineError):
    """A page or file could not be read."""


class UnreadableImageError(CutlineError):
    """Bytes could not be decoded as an image."""


class ModelError(CutlineError):
    """A model could not be downloaded, converted or loaded."""


class LibraryError(CutlineError):
    """The library could not be opened, read or written."""
