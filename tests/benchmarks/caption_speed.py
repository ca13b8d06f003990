"""`--depth captions --no-render` against `trafilatura.extract`, on one core.

python -m tests.benchmarks.caption_speed DATA_FOLDER

Both start from the gzipped file. Cutline ends with its line of JSON.
"""

import gzip
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec
import numpy as np
import trafilatura

from cutline.api import describe_open_page
from cutline.engine import Engine
from cutline.records import Request
from cutline.sources.opener import Opener
from tests.benchmarks.timing import side_by_side

ENGINE = Engine()


def cutline(path):
    with Opener(render=False) as opener, opener.open(str(path)) as page:
        return msgspec.json.encode(describe_open_page(ENGINE, str(path), page, Request("captions")))


def extract(path):
    return trafilatura.extract(gzip.decompress(path.read_bytes()))


def repeated(path, times, folder):
    """A page whose body is there several times."""
    html = gzip.decompress(path.read_bytes())
    body = re.search(rb"(?is)<body[^>]*>(.*)</body>", html)
    copy = Path(folder, f"{times}-{path.name}")
    copy.write_bytes(
        gzip.compress(html.replace(body[1], body[1] * times, 1) if body else html * times)
    )
    return copy


def main(data):
    pages = sorted((data / "pages" / "news").glob("*.gz"))
    times = side_by_side({"Cutline": cutline, "trafilatura": extract}, pages)
    for name, average in (("mean", np.mean), ("median", np.median)):
        ours, theirs = average(times["Cutline"]), average(times["trafilatura"])
        print(f"{name}: Cutline {ours:.1f} ms, trafilatura {theirs:.1f} ms, {theirs / ours:.2f}x")
    with TemporaryDirectory() as folder:
        once, tenfold = (
            side_by_side({"": cutline}, [repeated(page, n, folder) for page in pages[::5]])[
                ""
            ].sum()
            for n in (1, 10)
        )
    print(f"ten times the body takes {tenfold / once:.1f} times as long")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
