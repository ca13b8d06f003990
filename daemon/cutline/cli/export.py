"""cutline export"""

from argparse import Namespace

from cutline.cli.console import print_json
from cutline.library.store import Library


def run(options: Namespace) -> int:
    with Library() as library:
        for entry in library.entries():
            print_json(entry)
    return 0
