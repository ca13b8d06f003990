"""Descriptions for a person at a terminal."""

from urllib.parse import unquote

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from cutline.cli.console import printable
from cutline.page.hidden_text import file_name
from cutline.records import Description, PageDescription
from cutline.render.locale import ROWS
from cutline.render.rows import all_rows, worth_showing


def print_page(page: PageDescription) -> None:
    console = Console(highlight=False)
    shown = worth_showing(page)
    with console.capture() as capture:
        console.print(_text(page.title or page.source, "bold"))
        if len(page.images) != 1 or not shown:
            decorative = sum(image.role == "decorative" for image in page.images)
            console.print(f"{len(shown)} content and {decorative} decorative images", style="dim")
        for number, image in enumerate(shown.values(), start=1):
            console.print()
            kind = "inline image" if image.kind == "img" else image.kind
            name = unquote(file_name(image.url)) or kind
            console.print(_text(f"{number}. {name}", "bold cyan"))
            console.print(Padding(_details(image), (0, 0, 0, 3), expand=False))
    lines = "".join(f"{line.rstrip()}\n" for line in capture.get().splitlines())
    print(lines, flush=True)


def _details(image: Description) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    if image.summary and image.type:
        table.add_row(ROWS["summary"], _text(image.summary, "bold"))
    for row in all_rows(image):
        parts = (_text(x.text) + _text(f" ({x.note})" if x.note else "", "dim") for x in row.items)
        table.add_row(row.name, Text(", ").join(parts))
    return table


def _text(text: str, style: str = "") -> Text:
    """A Text is never read as markup."""
    return Text.assemble((printable(text), style))
