// The panel: the images of the tab in front, for those who cannot land on them in the page.

import { run } from "../background/commands.js";
import { byId, element, say } from "../shared/elements.js";

/** @type {Map<string, ListedImage[]>} By frame. */
const frames = new Map();
/** @type {Map<string, HTMLLIElement>} Reused, so that the focus stays where it is. */
const items = new Map();
/** @type {chrome.runtime.Port | undefined} */
let port;
let latestTurn = 0;

/** @param {string} frame @param {number} id */
function newItem(frame, id) {
  const button = element("button", { onclick: () => port?.postMessage({ frame, id }) }, "Describe");
  return element(
    "li",
    {},
    element("h2", {}),
    element("p", {}),
    element("p", { className: "faint" }),
    button,
  );
}

function render() {
  const list = byId("images");
  const listed = [...frames.keys()]
    .sort()
    .flatMap((frame) => (frames.get(frame) ?? []).map((image) => ({ frame, ...image })));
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
    if (list.children[n] !== item) list.insertBefore(item, list.children[n] ?? null);
  }
  byId("list").hidden = frames.size > 0;
  say(listed.length ? "" : "No pictures to describe here, so far.");
}

/** @param {{frame: string, images?: ListedImage[], described?: number}} message */
function receive({ frame, images, described }) {
  if (images) {
    frames.set(frame, images);
    return render();
  }
  const { text, status } = frames.get(frame)?.find(({ id }) => id === described) ?? {};
  byId("announcement").textContent = `${text ?? ""} ${status ?? ""}`;
}

/** Only lists what is annotated already: an open panel is no request for the pages that follow. */
async function followTab() {
  const turn = ++latestTurn;
  const tab = await tabInFront();
  if (turn !== latestTurn) return; // Another tab has come to the front meanwhile.
  port?.disconnect();
  offerToList();
  port = tab?.id === undefined ? undefined : chrome.tabs.connect(tab.id);
  port?.onMessage.addListener(receive);
  port?.onDisconnect.addListener(() => {
    void chrome.runtime.lastError; // Nothing of ours runs in that page.
    offerToList();
  });
}

async function tabInFront() {
  return (await chrome.tabs.query({ active: true, currentWindow: true })).at(0);
}

function offerToList() {
  port = undefined;
  frames.clear();
  render();
  say("This page is not annotated.");
}

byId("list").addEventListener("click", async () => {
  const isReached = await run(await tabInFront(), undefined, { annotate: true });
  if (!isReached) say("Press Alt+Shift+L in the page, which lets Cutline read it.");
});
chrome.tabs.onActivated.addListener(followTab);
chrome.tabs.onUpdated.addListener(
  (_, { status }, tab) => tab.active && status === "complete" && followTab(),
);
chrome.runtime.onMessage.addListener(
  (message, { tab }) => void (message.isAnnotating && tab?.active && followTab()),
);
followTab();
