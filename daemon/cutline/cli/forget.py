"""cutline forget"""

import hashlib
from argparse import Namespace
from contextlib import suppress

import msgspec

from cutline.errors import SourceError, UsageError
from cutline.library.entries import Selection
from cutline.library.query import as_image_id, moment
from cutline.library.store import Library
from cutline.server import client, remote
from cutline.sources.listing import as_unicode, is_web_address, path_of
from cutline.sources.saved import read_file


def run(options: Namespace) -> int:
    with Library() as library:
        image, address = _named(options.image, library) if options.image else (None, None)
        since = moment(options.since, is_end=False) if options.since else None
        until = moment(options.until, is_end=True) if options.until else None
        try:
            selection = Selection(image, address, options.site, since, until, options.all)
        except ValueError as error:
            raise UsageError(str(error)) from error
        # A daemon has descriptions and an index in its memory too.
        if port := remote.usable_port():
            answer = client.call(port, "POST", "/v1/forget", selection)
            count = msgspec.json.decode(answer)["forgotten"]
        else:
            count = library.forget(selection)
    print(
        f"Forgot {count:,} {'image' if count == 1 else 'images'}." if count else "Nothing matches."
    )
    return 0


def _named(name: str, library: Library) -> tuple[int | None, str | None]:
    """An image's id, or else an address."""
    if is_web_address(name):
        return None, name
    if (number := as_image_id(name)) is not None:
        return number, None
    path = path_of(name)
    with suppress(SourceError):
        if image := library.image_id(hashlib.sha256(read_file(path)).hexdigest()):
            return image, None
    return None, as_unicode(str(path))
