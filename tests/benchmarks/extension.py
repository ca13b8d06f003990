"""What the extension costs a page, and how it bears many tabs and many images.

python -m tests.benchmarks.extension DATA_FOLDER [collector|tasks|sizes|tabs|memory]
"""

import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from cutline import folders
from cutline.demo.browser import extended_browser
from cutline.demo.site import served
from cutline.server import credentials
from cutline.sources.browsers import find_browser
from tests.benchmarks.inputs import figures, long_page, own_daemon, write_inputs
from tests.browser.reader import ChromiumReader, figure, with_all_sites
from tests.support import wait_until

BARE_WALK = """() => {
  const walker = document.createTreeWalker(document.documentElement, 5), range = new Range(), read = [];
  for (let node; (node = walker.nextNode()); ) {
    if (node.nodeType === 3) range.selectNodeContents(node);
    const { x, y, width, height } = (node.nodeType === 3 ? range : node).getBoundingClientRect();
    read.push([x, y, width, height]);
    if (node.nodeType === 3) continue;
    const s = getComputedStyle(node);
    read.push([s.display, s.visibility, s.backgroundColor, s.backgroundImage, s.borderTopWidth,
      s.borderBottomWidth, s.fontSize, s.fontWeight, s.fontStyle, s.color, s.fontFamily, s.textAlign]);
  }
}"""
# A timer cannot run during a task, so the longest gap between two of its calls bounds them all.
WATCH = """() => {
  let last = performance.now();
  window.longest = 0;
  setInterval(() => { longest = Math.max(longest, performance.now() - last); last = performance.now() }, 1);
}"""
STORM = """() => setInterval(() => {
  for (let n = 0; n < 20; n++) {
    const item = document.createElement("div");
    item.innerHTML = n ? "<b>news</b>" : "<img src=0.jpg width=16 height=16>";
    ticker.prepend(item);
    if (ticker.children.length > 50) ticker.lastChild.remove();
  }
}, 20)"""
# As a virtual list does. A mark makes each image a new one to the daemon.
NEXT_IMAGES = """async (first) => {
  document.body.replaceChildren();
  for (let n = first; n < first + 8; n++) {
    const canvas = Object.assign(document.createElement("canvas"), { width: 280, height: 200 });
    const photo = await createImageBitmap(await (await fetch(`${n % 500}.jpg`)).blob());
    canvas.getContext("2d").drawImage(photo, 0, 0, 280, 200);
    canvas.getContext("2d").fillRect(n / 40, 0, 3, 3);
    document.body.append(canvas, " ");
  }
}"""


def described(tab):
    return tab.locator("[aria-labelledby]").count()


@contextmanager
def longest_task(reader, results):
    """Adds its processor time, which leaves out any wait for a core that the daemon is using."""
    events, ends = [], []
    reader.devtools.on("Tracing.dataCollected", lambda data: events.extend(data["value"]))
    reader.devtools.on("Tracing.tracingComplete", lambda end: ends.append(end))
    reader.devtools.send("Tracing.start", {"categories": "disabled-by-default-devtools.timeline"})
    yield
    reader.devtools.send("Tracing.end")
    reader.wait_until(lambda: ends)
    main = {(e["pid"], e["tid"]) for e in events if e["args"].get("name") == "CrRendererMain"}
    own = (e for e in events if e["name"] == "RunTask" and (e["pid"], e["tid"]) in main)
    results.append(max(task.get("tdur", 0) for task in own) // 1000)


def collector(visit, folder, data, daemon):
    tab = visit(long_page(folder, data, 50_000)).tab
    source = (folders.shipped("extension") / "content" / "collector.js").read_text("utf-8")
    rivals = {
        "bare walk": BARE_WALK,
        "collector": f"() => {{ {source}; for (const _ of collectSnapshot()); }}",
    }
    timed = "() => {{ const start = performance.now(); ({})(); return performance.now() - start }}"
    times = [[tab.evaluate(timed.format(code)) for code in rivals.values()] for _ in range(9)]
    print(dict(zip(rivals, np.median(times, axis=0).round().tolist(), strict=True)), "ms")
    tab.close()


def tasks(visit, folder, data, daemon):
    ticker = "<div id=ticker style='position:fixed;right:0;width:200px;height:400px;contain:strict'></div>"
    for name, elements, script in (
        ("50,000 elements", 50_000, "0"),
        ("2,000 mutations a second", 5000, STORM),
    ):
        reader = visit(long_page(folder, data, elements) + ticker)
        reader.tab.evaluate(script)
        reader.tab.wait_for_timeout(2000)
        reader.tab.evaluate(WATCH)
        gaps, busy = [], []
        for is_on in (False, True):
            with longest_task(reader, busy):
                reader.evaluate("longest = 0")
                if is_on:
                    reader.toggle()
                for number in range(1, 6):
                    reader.pause(2)
                    reader.evaluate(
                        f"document.querySelector(`[src='{number}.jpg']`).scrollIntoView()"
                    )
                gaps.append(round(reader.evaluate("longest")))
        print(
            f"{name}, off and on: gap {gaps} ms, task {busy} ms; {described(reader.tab)} described"
        )
        reader.tab.close()


def sizes(visit, folder, data, daemon):
    write_inputs(folder, data)
    pages = {name: figure(name) for name in ("photo.jpg", "icon.png", "40-megapixels.jpg")}
    pages |= {path.name: path.read_text("utf-8") for path in sorted(folder.glob("*0-*.html"))}
    for name, html in pages.items():
        reader = visit(html)
        reader.tab.wait_for_timeout(2000)
        reader.tab.evaluate(WATCH)
        start = time.perf_counter()
        reader.toggle()
        reader.tab.wait_for_function("document.querySelector('[aria-labelledby]')")
        taken = time.perf_counter() - start
        print(
            f"{name}: first description in {taken:.2f} s; longest gap {reader.tab.evaluate('longest'):.0f} ms"
        )
        reader.tab.close()


def tabs(visit, folder, data, daemon):
    all_figures = list(figures(folder, data, 126))
    pages = [
        f"<body style='display:flex;flex-wrap:wrap'>{''.join(all_figures[n : n + 6])}"
        for n in range(0, 126, 6)
    ]
    asking, *readers = map(visit, pages)

    def right_click(number):
        image = asking.tab.locator("img").nth(number)
        click = {"describe": {"address": image.evaluate("(image) => image.src")}}
        asking.tab.bring_to_front()
        start = time.perf_counter()
        asking.browser.command(asking.tab, click, frame=0)
        asking.tab.wait_for_function(f"document.images[{number}].hasAttribute('aria-labelledby')")
        taken = time.perf_counter() - start
        asking.tab.wait_for_timeout(700)
        return round(1000 * taken)

    right_click(0)
    asking.tab.wait_for_timeout(8000)
    alone, start = [right_click(1), right_click(2)], time.perf_counter()
    for reader in readers:
        reader.toggle()
    waiting = 120 - sum(described(reader.tab) for reader in readers)
    busy = [right_click(3), right_click(4)]
    for reader in readers:
        reader.tab.bring_to_front()
        wait_until(lambda reader=reader: described(reader.tab) == 6, 120, reader.pause)
    print(f"20 tabs of 6 photos: all done in {time.perf_counter() - start:.0f} s")
    print(
        f"a right-click's first result: {alone} ms alone, {busy} ms with {waiting} images waiting"
    )
    for reader in (asking, *readers):
        reader.tab.close()


def memory(visit, folder, data, daemon):
    list(figures(folder, data, 500))
    reader = visit("<body>")
    reader.toggle()
    for first in range(0, 2000, 8):
        reader.tab.evaluate(NEXT_IMAGES, first)
        reader.wait_until(lambda: described(reader.tab) == 8)
        if (first + 8) % 400 == 0:
            reader.devtools.send("HeapProfiler.collectGarbage")
            heap = reader.devtools.send("Runtime.getHeapUsage")["usedSize"]
            resident = psutil.Process(daemon.pid).memory_info().rss
            print(
                f"{first + 8} images: daemon {resident >> 20} MB, tab's heap {heap / 2**20:.1f} MB",
                flush=True,
            )


def main(part, data, folder):
    with (
        own_daemon() as (port, daemon),
        served(folder) as url,
        extended_browser(
            find_browser(), headless=True, extension=with_all_sites(folder / "copy")
        ) as browser,
    ):
        browser.pair(credentials.pairing_code(port))
        # Sentences keep both cores busy, and a page that waits for a core would seem to be blocked.
        browser.options.evaluate("chrome.storage.local.set({ sentences: false })")

        def visit(html):
            html = html.replace("<img ", "<img alt=Photo ")  # Else it is named before it is seen.
            (folder / f"{abs(hash(html))}.html").write_text(html, "utf-8")
            tab = browser.context.new_page()
            tab.goto(f"{url}{abs(hash(html))}.html")
            return ChromiumReader(browser, tab)

        part(visit, folder, data, daemon)


if __name__ == "__main__":
    for chosen in (collector, tasks, sizes, tabs, memory):
        if chosen.__name__ in sys.argv[2:] or not sys.argv[2:]:
            with TemporaryDirectory() as scratch:
                main(chosen, Path(sys.argv[1]), Path(scratch))
