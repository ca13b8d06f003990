"""cutline forget"""

import hashlib
from argparse import Namespace
from contextlib import suppress

import msgspec

from cutline.cli.console import complain
from cutline.errors import SourceError, UsageError
from cutline.library import store
from cutline.library.query import as_image_id, moment
from cutline.library.selection import Selection
from cutline.server import client, remote
from cutline.sources.listing import as_unicode, is_archive, is_web_address, path_of, sources_in
from cutline.sources.saved import read_file


def run(options: Namespace) -> int:
    selection, name = _selection(options), options.image
    # A daemon has descriptions and an index in its memory too.
    if daemon := remote.connect():
        answer = client.call(daemon.port, "POST", "/v1/forget", selection)
        count = msgspec.json.decode(answer)["forgotten"]
    else:
        if port := client.running_port():  # One of another version would keep all that.
            client.stop(port)
        count = store.forget(selection)
    if count:
        print(f"Forgot {count:,} {'image' if count == 1 else 'images'}.")
        return 0
    print("The library is empty." if selection.all else "Nothing matches.")
    if selection.address and not is_web_address(name) and not path_of(name).exists():
        complain(f"{name}: no such file or folder; to name a site, use --site")
    return 0


def _selection(options: Namespace) -> Selection:
    name, sites = options.image, options.site
    image = address = None
    if name and name.startswith("*.") and not sites:
        sites = [name]
    elif name and (image := as_image_id(name)) is None:
        address = [name] if is_web_address(name) else _addresses_of(name)
    since = moment(options.since, is_end=False) if options.since else None
    until = moment(options.until, is_end=True) if options.until else None
    try:
        return Selection(image, address, sites, since, until, options.all)
    except ValueError as error:
        raise UsageError(str(error)) from error


def _addresses_of(name: str) -> list[str]:
    """All that the library may know a file or a folder by."""
    path = path_of(name)
    addresses = [str(path)]
    if not path.exists() and "/" in name:
        addresses.append(f"https://{name}")  # As a browser shows an address.
    for archive in filter(is_archive, path.rglob("*") if path.is_dir() else [path]):
        addresses += [page.address for page in sources_in(str(archive)) if not page.error]
    with suppress(SourceError):
        addresses.append(hashlib.sha256(read_file(path)).hexdigest())
    return list(map(as_unicode, addresses))
