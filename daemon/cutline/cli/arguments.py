"""The commands and their options. It imports next to nothing, so that help comes at once."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction

from cutline import __version__
from cutline.server import DEFAULT_PORT

_COMMANDS = {
    "describe": "describe the images of pages, image files, folders or WARC files",
    "crawl": "describe the images of a site, page by page",
    "search": "find images in the library",
    "forget": "erase images from the library",
    "export": "print the library as JSON lines",
    "reindex": "bring the library's search index up to date after an upgrade",
    "describer": "have a model on a server of your own write the sentences and answers",
    "demo": "show Cutline at work on a sample page",
    "install": "set up the models and the extension for your browsers",
    "uninstall": "undo install",
    "doctor": "say what is wrong with the set-up, and how to fix it",
    "serve": "run the daemon that the extension talks to",
    "pair": "show how to connect the extension to the daemon by hand",
    "status": "say whether the daemon is running",
    "stop": "stop the daemon",
}
_TIME = "2026-05-31, 2026-05-31T14:00, or 3h, 2d or 1w ago"


def parser() -> ArgumentParser:
    purpose = "Tells you what the pictures on a web page are, on your own computer."
    whole = ArgumentParser(prog="cutline", description=purpose)
    whole.add_argument("--version", action="version", version=f"cutline {__version__}")
    choice = whole.add_subparsers(dest="command", required=True, metavar="COMMAND")
    commands = {
        name: choice.add_parser(name, help=does, description=f"{does[0].upper()}{does[1:]}.")
        for name, does in _COMMANDS.items()
    }
    _describing(commands["describe"], commands["crawl"])
    _finding(commands["search"], commands["forget"])
    _setting_up(commands["install"], commands["uninstall"], commands["serve"])
    _choosing(commands["describer"])
    return whole


def _describing(describe: ArgumentParser, crawl: ArgumentParser) -> None:
    kinds = "a URL, a saved page, an image file, a folder or a WARC file"
    describe.add_argument("sources", nargs="+", metavar="SOURCE", help=kinds)
    crawl.add_argument("url", metavar="URL", help="the page to start from")
    for option in (describe.add_argument, crawl.add_argument):
        depths = "captions needs no model; full adds boxes, text and a sentence (default: facets)"
        option("--depth", choices=["captions", "facets", "full"], default="facets", help=depths)
        option("--json", action="store_true", help="print one line of JSON a page")
        option("--html", metavar="FILE", help="also write an annotated report")
        option("--labels", metavar="FILE", help="look for these labels, one a line")
        option("--ask", metavar="TEXT", help="ask this of each image, at depth full")
        option("--remember", action="store_true", help="keep the content images in the library")
    option = describe.add_argument
    option("--no-render", action="store_true", help="use no browser, and no layout")
    option("--root", metavar="DIR", help="the top folder of the site that saved pages are part of")
    option("--resume", metavar="FILE", help="write JSON lines to FILE, skipping the pages it has")
    option("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")
    _number(crawl, "--max-pages", "N", 100, (1, 10**6), "request no more pages than this")
    _number(crawl, "--delay", "SECONDS", 1.0, (0, 3600), "between requests to one server")


def _finding(search: ArgumentParser, forget: ArgumentParser) -> None:
    option = search.add_argument
    option("query", nargs="*", metavar="QUERY", help="without one, the latest images are listed")
    option("--like", metavar="IMAGE", help="find images like this file, or like this id")
    option("--json", action="store_true", help="print JSON")
    _number(search, "--limit", "N", 20, (1, 1000), "so many hits at most")
    facets = "object", "scene", "perceptual", "abstract"
    filters = dict.fromkeys(facets, "with this in that facet")
    filters |= {"type": "of this type, such as photo or chart", "site": "seen on this site"}
    filters |= {"since": f"seen since {_TIME}", "until": "seen until such a time"}
    for name, purpose in filters.items():
        option(f"--{name}", action="append", default=[], help=f"only images {purpose}")
    option = forget.add_argument
    kinds = "an id from search, the file or URL of an image or a page, a folder or a WARC file"
    option("image", nargs="?", metavar="IMAGE", help=kinds)
    option("--site", action="append", help="images seen on this site; may be repeated")
    for name in ("since", "until"):
        option(f"--{name}", help=f"images {filters[name]}")
    option("--all", action="store_true", help="everything")


def _choosing(describer: ArgumentParser) -> None:
    option = describer.add_argument
    option("url", nargs="?", metavar="URL", help="of Ollama, llama.cpp, LM Studio or the like")
    option("--model", metavar="NAME", help="what the server calls a model that sees images")
    option("--send-images-to", metavar="HOST", help="allow the URL's host, if not this computer")
    _number(
        describer, "--timeout", "SECONDS", 60.0, (1, 3600), "until the built-in model takes over"
    )
    option("--off", action="store_true", help="go back to the built-in model")


def _setting_up(install: ArgumentParser, uninstall: ArgumentParser, serve: ArgumentParser) -> None:
    option = install.add_argument
    option(
        "--full", action=BooleanOptionalAction, default=True, help="fetch the models of depth full"
    )
    stores = "also admit the copy that a Chromium store has given this id"
    option("--extension-id", action="append", default=[], metavar="ID", help=stores)
    option("--zip", metavar="FOLDER", help="only write the zips for the browsers' stores")
    uninstall.add_argument("--models", action="store_true", help="also delete the models")
    option = serve.add_argument
    _number(serve, "--port", "N", DEFAULT_PORT, (0, 65535), "0 for any")
    option("--idle-exit", type=float, metavar="SECONDS", help="exit after so long without work")


def _number(
    command: ArgumentParser, name: str, unit: str, default: float, span: tuple[int, int], does: str
) -> None:
    """An option of the default's own type."""

    def number(text: str) -> float:
        if not span[0] <= (value := type(default)(text)) <= span[1]:
            raise ArgumentTypeError(f"must be a number from {span[0]} to {span[1]}")
        return value

    does += f" (default: {default:g})"
    command.add_argument(name, type=number, default=default, metavar=unit, help=does)
