// The panel: the images of the tab in front, for those who cannot land on them in the page.

import { run } from "../background/commands.js";
import { byId, element, say } from "../shared/elements.js";

// A frame answers a new connection within this time, if it is there and annotated.
const ANSWERING_MS = 1000;
const isPopup = location.search === "?popup";

/** @type {Map<string, Listing>} By frame. */
const frames = new Map();
/** @type {Map<string, HTMLLIElement>} Reused, so that the focus stays where it is. */
const items = new Map();
/** @type {{port: chrome.runtime.Port, tabId: number} | undefined} */
let followed;
let latestTurn = 0;
let isWaiting = false;

/** @param {string} frame @param {number} id */
function newItem(frame, id) {
  const describe = () => followed?.port.postMessage({ frame, id });
  // Firefox ends this page as it leaves, and in Chromium the card must speak after the change of tab.
  const go = async () => {
    const tabId = Number(followed?.tabId);
    if (chrome.sidePanel) await leave();
    chrome.tabs.sendMessage(tabId, { goTo: { frame, id } });
    if (!chrome.sidePanel) leave();
  };
  return element(
    "li",
    {},
    element("h2", {}),
    element("p", {}),
    element("p", { className: "faint" }),
    element("button", { onclick: describe }, "Describe"),
    " ",
    element("button", { onclick: go }, "Go to"),
  );
}

/** Browsers have no call that moves the focus into the page, but these have that effect. */
async function leave() {
  if (!chrome.sidePanel) return isPopup ? close() : browser.sidebarAction.close();
  const page = await tabInFront();
  if (page?.id === undefined) return;
  const other = await chrome.tabs.create({ url: "about:blank", index: page.index + 1 });
  await chrome.tabs.update(page.id, { active: true });
  await chrome.tabs.remove(Number(other.id));
}

function render() {
  const list = byId("images");
  const listed = [...frames.keys()]
    .sort()
    .flatMap((frame) => (frames.get(frame)?.images ?? []).map((image) => ({ frame, ...image })));
  const keys = new Set(listed.map(({ frame, id }) => `${frame}/${id}`));
  for (const [key, item] of items) if (!keys.has(key) && items.delete(key)) item.remove();
  for (const [n, { frame, id, alt, text, status, isBusy }] of listed.entries()) {
    const item = items.get(`${frame}/${id}`) ?? newItem(frame, id);
    items.set(`${frame}/${id}`, item);
    const texts = [
      `Image ${n + 1}${alt && `: ${alt}`}`,
      text,
      status || (isBusy ? "Looking…" : ""),
    ];
    for (const [place, part] of texts.entries()) {
      if (item.children[place].textContent !== part) item.children[place].textContent = part;
    }
    item.children[3].ariaLabel = `Describe image ${n + 1}`;
    item.children[4].ariaLabel = `Go to image ${n + 1}`;
    if (list.children[n] !== item) list.insertBefore(item, list.children[n] ?? null);
  }
  // The button is about to go, and would take the focus with it.
  if (frames.size && document.activeElement === byId("list")) byId("heading").focus();
  byId("list").hidden = frames.size > 0 || isWaiting;
  const status = [...frames.values()].find((listing) => listing.status)?.status;
  if (!frames.size) say(isWaiting ? "" : "This page is not annotated.");
  else say(status ?? (listed.length ? "" : "No pictures to describe here, so far."));
}

/** @param {{frame: string, listing?: Listing, described?: number}} message */
function receive({ frame, listing, described }) {
  if (listing) {
    frames.set(frame, listing);
    return render();
  }
  const { text, status } = frames.get(frame)?.images.find(({ id }) => id === described) ?? {};
  byId("announcement").textContent = `${text ?? ""} ${status ?? ""}`;
}

/** Only lists what is annotated already: an open panel is no request for the pages that follow. */
async function followTab() {
  const turn = ++latestTurn;
  const tabId = (await tabInFront())?.id;
  if (turn !== latestTurn) return; // Another tab has come to the front meanwhile.
  followed?.port.disconnect();
  isWaiting = true;
  // In the same tab the list stays, and so does the focus in it.
  if (followed?.tabId !== tabId) unfollow();
  if (tabId === undefined) return;
  const port = chrome.tabs.connect(tabId, { name: "listing" });
  followed = { port, tabId };
  const earlier = [...frames];
  setTimeout(() => {
    if (turn !== latestTurn) return;
    for (const [frame, listing] of earlier) if (frames.get(frame) === listing) frames.delete(frame);
    isWaiting = false;
    render();
  }, ANSWERING_MS);
  port.onMessage.addListener(receive);
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // Nothing of ours runs in that page.
    if (followed?.port === port) unfollow();
  });
}

async function tabInFront() {
  return (await chrome.tabs.query({ active: true, currentWindow: true })).at(0);
}

function unfollow() {
  followed = undefined;
  frames.clear();
  render();
}

byId("list").addEventListener("click", async () => {
  const isReached = await run(await tabInFront(), undefined, { annotate: true });
  if (!isReached) say("Press Alt+Shift+L in the page, which lets Cutline read it.");
});
chrome.tabs.onActivated.addListener(followTab);
// A page that only changes its address keeps its connection.
chrome.tabs.onUpdated.addListener(
  (_, { status }, tab) => tab.active && status === "complete" && !followed && followTab(),
);
chrome.commands.onCommand.addListener((name) => name !== "list" && document.hasFocus() && leave());
chrome.runtime.onMessage.addListener(
  (message, { tab }) => void (message.isAnnotating && tab?.active && followTab()),
);
followTab();
document.body.classList.toggle("popup", isPopup);
byId("heading").focus();
