"""Seeded pages in the layouts that the labelled data has few of, for fitting and testing.

They have captions above, beside and on their images, galleries and tables, visual orders that
differ from the document's, and text near images that is no caption: teasers, tiles, biographies.
"""

import random
from pathlib import Path

import msgspec
from PIL import Image

from cutline.records import Role
from models.labelled_pages import Label, LabelledFile

_WORDS = [
    "harbour",
    "council",
    "winter",
    "market",
    "river",
    "bridge",
    "evening",
    "crowd",
    "garden",
    "station",
    "workers",
    "valley",
    "during",
    "before",
    "near",
    "with",
    "from",
    "the",
    "of",
    "and",
    "in",
    "a",
    "at",
    "old",
    "new",
    "quiet",
    "northern",
    "opened",
    "crossed",
    "built",
]
_TYPES = [
    "font-size:.8em",
    "font-size:.85em;color:#666",
    "font-style:italic",
    "font-size:.9em;font-style:italic;text-align:center",
    "font-size:.8em;font-family:sans-serif;color:#444",
    "font-size:.85em;font-weight:bold",
    "font-size:.9em;text-align:center",
]


def write_collection(folder: Path, seeds: range = range(90)) -> Path:
    folder.mkdir()
    for name in ("view.jpg", "view.png", "logo.png"):
        Image.new("RGB", (600, 400), "teal").save(folder / name)
    rows = []
    for seed in seeds:
        page = _Page(random.Random(seed))
        (folder / f"{seed}.html").write_text(page.html(), "utf-8")
        rows.append(LabelledFile(f"{seed}.html", "generated", page.labels))
    (folder / "labels.jsonl").write_bytes(msgspec.json.Encoder().encode_lines(rows))
    return folder


class _Page:
    def __init__(self, chance: random.Random) -> None:
        self.labels: list[Label] = []
        self._chance = chance
        self._type = chance.choice(_TYPES)
        self._gap = chance.choice([2, 4, 8, 12])
        semantic = chance.random() < 0.25
        self._figure, self._caption = ("figure", "figcaption") if semantic else ("div", "div")

    def html(self) -> str:
        pick = self._chance.choice
        figures = [self._stacked, self._beside, self._overlaid, self._loose, self._gallery]
        figures += [self._row_of_figures, self._table, self._grid]
        others = [self._uncaptioned, self._teasers, self._biography, self._floated, self._feature]
        house_style = pick(figures)
        parts = [f"<div>{self._image(None, 150, 40, 'decorative')}</div>"]
        parts.append(
            self._hero() if self._chance.random() < 0.3 else f"<h1>{self._words(3, 8)}</h1>"
        )
        for _ in range(self._chance.randint(1, 5)):
            parts += [
                self._prose(),
                pick(
                    [
                        house_style,
                        house_style,
                        pick(figures),
                        *others[:1],
                        pick(others),
                        pick(others),
                    ]
                )(),
            ]
        return (
            f"<!doctype html><style>body{{width:760px;margin:auto;font:17px/1.5 serif}}"
            f"figure{{margin:0}}.a{{margin:24px 0}}.b{{{self._type};margin:{self._gap}px 0}}"
            f"img{{display:block}}.s{{font-size:.85em;color:#666}}</style>{''.join(parts)}"
            + self._prose()
        )

    def _words(self, least: int, most: int) -> str:
        count = self._chance.randint(least, most)
        return " ".join(self._chance.choices(_WORDS, k=count)).capitalize()

    def _prose(self) -> str:
        count = self._chance.randint(1, 3)
        return "".join(f"<p>{self._words(12, 70)}.</p>" for _ in range(count))

    def _image(self, caption: str | None, width: int, height: int, role: Role = "content") -> str:
        self.labels.append(Label(len(self.labels), role, caption))
        name = self._chance.choice(["view.jpg", "view.png"]) if role == "content" else "logo.png"
        return f'<img src="{name}?{len(self.labels)}" width={width} height={height}>'

    def _pair(self, width: int, style: str = "") -> tuple[str, str]:
        """An image and its caption."""
        text = self._words(2, 18)
        caption = f'<{self._caption} class=b style="{style}">{text}</{self._caption}>'
        return self._image(text, width, width * 2 // 3), caption

    def _wrap(self, parts: tuple[str, ...], style: str = "") -> str:
        return f'<{self._figure} class=a style="{style}">{"".join(parts)}</{self._figure}>'

    def _stacked(self) -> str:
        order = self._chance.choice([1, -1])
        direction = self._chance.choice(["column", "column", "column-reverse"])
        return self._wrap(self._pair(600)[::order], f"display:flex;flex-direction:{direction}")

    def _beside(self) -> str:
        order = self._chance.choice([1, -1])
        edge = self._chance.choice(["start", "end", "center"])
        return self._wrap(self._pair(480)[::order], f"display:flex;gap:16px;align-items:{edge}")

    def _overlaid(self) -> str:
        style = "position:absolute;bottom:0;left:0;right:0;padding:8px;color:#fff;background:#0008"
        return self._wrap(self._pair(600, style), "position:relative;width:600px")

    def _loose(self) -> str:
        text = self._words(2, 18)
        return f"<p style='margin-bottom:0'>{self._image(text, 600, 400)}</p><p class=b>{text}</p>"

    def _gallery(self) -> str:
        text = self._words(6, 20)
        images = "".join(self._image(text, 240, 160) for _ in range(self._chance.randint(2, 5)))
        row = f"<div style='display:flex;flex-wrap:wrap;gap:8px'>{images}</div>"
        return self._wrap((row, f"<{self._caption} class=b>{text}</{self._caption}>"))

    def _row_of_figures(self) -> str:
        figures = (
            self._wrap(self._pair(230), "width:230px") for _ in range(self._chance.randint(2, 6))
        )
        return f"<div style='display:flex;flex-wrap:wrap;gap:0 20px'>{''.join(figures)}</div>"

    def _table(self) -> str:
        pairs = [self._pair(230) for _ in range(self._chance.randint(1, 3))]
        rows = ("".join(f"<td width=230 valign=top>{p[side]}" for p in pairs) for side in (0, 1))
        return f"<table class=a>{''.join(f'<tr>{row}' for row in rows)}</table>"

    def _grid(self) -> str:
        """All images come first in the document, and then all captions."""
        images, captions = zip(*(self._pair(230) for _ in range(3)), strict=True)
        style = "display:grid;grid-template-columns:repeat(3,230px);gap:0 20px"
        return f"<div class=a style='{style}'>{''.join(images + captions)}</div>"

    def _uncaptioned(self) -> str:
        after = self._chance.choice(
            ["", "", f"<h2>{self._words(1, 5)}</h2>", f"<hr><p class=s>{self._words(3, 9)}</p>"]
        )
        return f"<p>{self._image(None, 600, 400)}</p>{after}"

    def _floated(self) -> str:
        image = f"<span style='float:left;margin-right:16px'>{self._image(None, 200, 140)}</span>"
        return f"<p>{image}{self._words(60, 90)}.</p>"

    def _teasers(self) -> str:
        tag = self._chance.choice(["h3", "div", "b"])
        side = self._chance.choice(["width:230px", "display:flex;gap:16px;width:700px"])
        extra = self._chance.choice(
            ["", "<p class=s>$24.99</p>", f"<p class=s>{self._words(8, 16)}</p>"]
        )
        card = self._chance.choice(
            [
                "<div class=a style='{side}'>{link}{image}</a><div>{headline}{extra}</div></div>",
                "<div class=a>{link}<div style='{side}'>{image}"
                "<div>{title}{extra}</div></div></a></div>",
                "<div class='a teaser' style='{side}'>{image}"
                "<div>{title}{extra}{link}</a></div></div>",
            ]
        )
        cards = []
        for number in range(3):
            link, title = f"<a href=/story/{number}>", f"<{tag}>{self._words(3, 9)}</{tag}>"
            parts = {"link": link, "title": title, "headline": f"{link}{title}</a>"}
            cards.append(
                card.format(side=side, image=self._image(None, 230, 150), extra=extra, **parts)
            )
        return f"<div style='display:flex;flex-wrap:wrap;gap:0 20px'>{''.join(cards)}</div>"

    def _biography(self) -> str:
        text = f"<div><b>{self._words(2, 2)}</b><p class=s>{self._words(25, 45)}.</p></div>"
        return (
            f"<div class=a style='display:flex;gap:16px'>{self._image(None, 110, 110)}{text}</div>"
        )

    def _feature(self) -> str:
        text = f"<div><h3>{self._words(2, 5)}</h3><p>{self._words(15, 45)}.</p></div>"
        return (
            f"<div class=a style='display:flex;gap:24px'>{self._image(None, 340, 220)}{text}</div>"
        )

    def _hero(self) -> str:
        title = (
            f"<h1 style='position:absolute;top:80px;left:40px;color:#fff'>{self._words(2, 5)}</h1>"
        )
        return f"<div style='position:relative'>{self._image(None, 760, 300)}{title}</div>"
