"""Pages rendered in a headless browser, and read by the extension's own collector."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from tempfile import TemporaryDirectory

import msgspec
from playwright import sync_api
from playwright.sync_api import Browser, Frame, Locator, Page, Playwright, Request, Response, Route
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import TimeoutError as BrowserTimeoutError

from cutline import folders
from cutline.errors import SourceError
from cutline.page.addresses import addresses_of, is_placeholder
from cutline.page.markup import read_html
from cutline.page.snapshot import Snapshot
from cutline.sources.browsers import NO_CALLS_HOME, can_sandbox, environment_with
from cutline.sources.guard import AddressGuard
from cutline.sources.page import OpenPage, Resource, SavedPage, inline_image, is_html
from cutline.sources.tunnel import guarded_proxy
from cutline.sources.unread import refresh_target, why_not_type
from cutline.urls import Login, origin_of, split_login

_WIDTH, _HEIGHT = 1280, 900
_NAVIGATION_MS = 30_000
_SETTLING_MS = 8_000
_MAX_SCREENS = 40
_MAX_FRAME_DEPTH = 3
_MOST_REFRESHES = 5
# Hints such as preconnect never pass a request handler; with no name resolving they go nowhere.
_NO_NETWORK = "--host-resolver-rules=MAP * ~NOTFOUND"
_NO_DIRECT_WEBRTC = "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"

# Outside an extension a closed shadow root cannot be read, so none is allowed to close.
_OPEN_SHADOW_ROOTS = """{
  const attach = Element.prototype.attachShadow;
  Element.prototype.attachShadow = function (init) {
    return attach.call(this, { ...init, mode: "open" });
  };
}"""
# Shows what holds nearly all of a page and is hidden, as it is until a script has run.
_REVEAL = """(root) => {
  const size = (element) => element.querySelectorAll("p, img, li").length;
  const least = 0.9 * size(root);
  for (let part = root; part; part = [...part.children].find((child) => size(child) > least)) {
    const { display, visibility, opacity } = getComputedStyle(part);
    if (display === "none") part.style.setProperty("display", "block", "important");
    if (visibility !== "visible") part.style.setProperty("visibility", "visible", "important");
    if (opacity === "0") part.style.setProperty("opacity", "1", "important");
  }
}"""
_CLOSED_TEMPLATE = re.compile(r"""(\sshadowrootmode\s*=\s*["']?)closed""", re.I)


class Renderer(ExitStack):
    """Starts a browser when the first page needs it, and closes it on exit."""

    def __init__(self, executable: str) -> None:
        super().__init__()
        self._executable = executable
        self._scratch = self.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
        self._driver: Playwright | None = None
        self._browsers: dict[bool, Browser] = {}

    @contextmanager
    def saved(self, saved: SavedPage) -> Iterator[OpenPage]:
        """Render with scripts off, and nothing to load but what was saved with the page."""
        with self._tab(None) as tab:
            tab.route("**/*", _SavedPageServer(saved, tab.main_frame).answer)
            tab.goto(saved.url, wait_until="domcontentloaded", timeout=_NAVIGATION_MS)
            with suppress(BrowserTimeoutError):
                tab.wait_for_load_state("load", timeout=_SETTLING_MS)
            _root(tab.main_frame).evaluate(_REVEAL)
            snapshot = _collect(tab.main_frame)
            yield replace(saved.opened(snapshot), screenshot=partial(_screenshot, tab, snapshot))

    @contextmanager
    def live(self, url: str) -> Iterator[OpenPage]:
        url, login = split_login(url)
        responses: dict[str, Response] = {}

        def remember(response: Response) -> None:
            request = response.request
            while response.ok and request.resource_type in ("image", "document"):
                responses[request.url] = response
                if not request.redirected_from:
                    break
                request = request.redirected_from

        def loaded(picture: int, address: str) -> bytes | None:
            with suppress(BrowserError):
                if address in responses:
                    return responses[address].body()
            return inline_image(address)

        with guarded_proxy(AddressGuard(url)) as proxy, self._tab(proxy, login) as tab:
            tab.add_init_script(_OPEN_SHADOW_ROOTS)
            tab.on("response", remember)
            snapshot, is_image = _visit(tab, url)
            asked = 0 if is_image and snapshot.pictures else None
            yield OpenPage(
                snapshot, loaded, screenshot=partial(_screenshot, tab, snapshot), asked=asked
            )

    @contextmanager
    def _tab(self, proxy: str | None, login: Login | None = None) -> Iterator[Page]:
        """Without a proxy it has no network and runs no scripts."""
        online = proxy is not None
        try:
            with self._browser(online=online).new_context(
                viewport={"width": _WIDTH, "height": _HEIGHT},
                java_script_enabled=online,
                accept_downloads=False,
                service_workers="block",
                # Chromium would go straight to this machine's own addresses.
                proxy={"server": proxy, "bypass": "<-loopback>"} if proxy else None,
                http_credentials=(
                    {"origin": login.origin, "username": login.name, "password": login.password}
                    if login
                    else None
                ),
            ) as context:
                context.set_default_timeout(_SETTLING_MS)
                yield context.new_page()
        except BrowserTimeoutError as error:
            raise SourceError("the page did not finish loading, or stopped answering") from error
        except BrowserError as error:
            reason = error.message.splitlines()[0].partition(": ")[2].partition(" at ")[0]
            if "SOCKS" in reason:
                reason = "the server cannot be reached, or it leads to a private address"
            raise SourceError(f"the browser could not read it: {reason}") from error

    def _browser(self, *, online: bool) -> Browser:
        self._driver = self._driver or self.enter_context(sync_api.sync_playwright())
        if online not in self._browsers or not self._browsers[online].is_connected():
            self._browsers[online] = self._driver.chromium.launch(
                executable_path=self._executable,
                chromium_sandbox=can_sandbox(),
                args=[*NO_CALLS_HOME, _NO_DIRECT_WEBRTC] if online else [_NO_NETWORK],
                env=environment_with(self._scratch),
            )
        return self._browsers[online]


class _SavedPageServer:
    def __init__(self, saved: SavedPage, main_frame: Frame) -> None:
        self._saved = saved
        self._main_frame = main_frame
        self._served = False

    def answer(self, route: Route) -> None:
        request = route.request
        if request.is_navigation_request() and request.frame == self._main_frame:
            if self._served:
                route.fulfill(status=204)  # "No content" makes a refresh leave the page in place.
            else:
                html = _CLOSED_TEMPLATE.sub(r"\1open", self._saved.html)
                route.fulfill(body=html.encode(), content_type="text/html; charset=utf-8")
            self._served = True
        elif found := self._saved.resource(request.url) or self._substitute(request):
            route.fulfill(body=found.content, content_type=found.media_type)
        else:
            route.abort()

    def _substitute(self, request: Request) -> Resource | None:
        """Another copy of an image, so that the page is laid out as it was. Only one is saved."""
        others = self._copies.get(request.url, ()) if request.resource_type == "image" else ()
        return next(filter(None, map(self._saved.resource, others)), None)

    @cached_property
    def _copies(self) -> dict[str, list[str]]:
        with suppress(SourceError):  # The snapshot will meet the same limit.
            page = read_html(self._saved.html, self._saved.url)
            real = (
                [url for url in addresses_of(page, picture) if not is_placeholder(url, picture)]
                for picture in page.pictures
            )
            return {url: addresses for addresses in real for url in addresses}
        return {}


def _root(frame: Frame) -> Locator:
    """Scripts are run through this, since it times out on a page that has stopped answering."""
    return frame.locator(":root")


def _visit(tab: Page, url: str) -> tuple[Snapshot, bool]:
    """The page where a reader ends up, and whether it is a lone image."""
    answers: list[Response] = []

    def note(response: Response) -> None:
        is_page = response.request.is_navigation_request() and response.frame == tab.main_frame
        if is_page and response.status // 100 != 3:
            answers.append(response)

    tab.on("response", note)
    address: str | None = url
    seen = 0
    for _ in range(_MOST_REFRESHES):
        try:
            if address:
                tab.goto(address, wait_until="domcontentloaded", timeout=_NAVIGATION_MS)
            seen, address = len(answers), None
            media_type = _shown_type(tab, answers[-1])
            _scroll_through(tab)
            snapshot = _collect(tab.main_frame)
            if not snapshot.pictures:
                address = refresh_target(read_html(tab.content(), tab.url))
            if not (address and origin_of(address)):
                return snapshot, media_type.startswith("image/")
        except BrowserError as error:
            if "Download is starting" in error.message and answers:
                raise SourceError(_why_not_download(answers[-1])) from error
            # Unless the page has moved on while it was being read.
            if address or len(answers) == seen:
                raise
    raise SourceError("the page keeps leading on to others")


def _shown_type(tab: Page, answer: Response) -> str:
    if not answer.ok:
        raise SourceError(f"the server answered {answer.status}")
    media_type = str(_root(tab.main_frame).evaluate("() => document.contentType"))
    if not (is_html(media_type) or media_type.startswith(("image/", "video/", "audio/"))):
        raise SourceError(why_not_type(media_type))
    return media_type


def _why_not_download(answer: Response) -> str:
    media_type = answer.headers.get("content-type", "")
    if is_html(media_type) or media_type.startswith(("image/", "application/octet-stream")):
        return "the server offers it as a download, which `--no-render` can read"
    return why_not_type(media_type)


def _scroll_through(tab: Page) -> None:
    """Let lazy images load, as they would for a reader."""
    with suppress(BrowserTimeoutError):
        tab.wait_for_load_state("load", timeout=_SETTLING_MS)
    for _ in range(_MAX_SCREENS):
        moved = _root(tab.main_frame).evaluate(
            "() => { const before = scrollY;"
            " scrollBy({ top: innerHeight, behavior: 'instant' }); return scrollY > before; }"
        )
        tab.wait_for_timeout(80)
        if not moved:
            break
    with suppress(BrowserTimeoutError):
        tab.wait_for_function(
            "() => [...document.images].every((i) => i.complete || i.loading === 'lazy'"
            " && !i.currentSrc)",
            timeout=_SETTLING_MS,
        )
    _root(tab.main_frame).evaluate("() => scrollTo({ top: 0, behavior: 'instant' })")


def _collect(frame: Frame, depth: int = 0) -> Snapshot:
    collector = (folders.shipped("extension") / "content" / "collector.js").read_text("utf-8")
    collected = _root(frame).evaluate_handle(
        f"() => {{ {collector}\n const steps = collectSnapshot();"
        " for (;;) { const { done, value } = steps.next(); if (done) return value; } }"
    )
    try:
        encoded = collected.evaluate("({ snapshot }) => JSON.stringify(snapshot)")
        snapshot = msgspec.json.decode(encoded, type=Snapshot)
        snapshot.validate()
        hosts = collected.evaluate("({ frames }) => [...frames.keys()]")
        # From last to first, since a graft moves the nodes after it.
        for host in reversed(hosts if depth < _MAX_FRAME_DEPTH else []):
            element = collected.evaluate_handle("({ frames }, host) => frames.get(host)", host)
            with suppress(BrowserError):  # Advertising frames come and go.
                inner = (handle := element.as_element()) and handle.content_frame()
                if inner and inner.url and not inner.url.startswith("chrome-error:"):
                    snapshot = snapshot.graft(_collect(inner, depth + 1), host)
    except ValueError as error:
        raise SourceError(str(error)) from error
    return snapshot


def _screenshot(tab: Page, snapshot: Snapshot, position: int, url: str) -> bytes | None:
    """A screenshot of a picture that is drawn but has no bytes of its own."""
    picture = snapshot.pictures[position]
    box = snapshot.nodes[picture.node].box
    shows_its_image = picture.natural_size is not None and picture.url == url
    is_drawn = shows_its_image or picture.kind in ("svg", "canvas")
    if box is None or not is_drawn:
        return None
    x, y, width, height = box
    with suppress(BrowserError):
        return tab.screenshot(
            full_page=True, clip={"x": x, "y": y, "width": width, "height": height}
        )
    return None
