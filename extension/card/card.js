// The card: one image's description. It has no rights of its own, and only talks to its page.

import { byId, element, onSubmit } from "../shared/elements.js";
import { elementsOf } from "./rows.js";

// A screen reader ignores a live region that is filled as it appears.
const ANNOUNCING_MS = 200;
const KEEP_LABELS = {
  no: "Keep",
  keeping: "Keeping…",
  waiting: "Not kept yet",
  refused: "Keep",
  kept: "Kept",
};

/** @type {MessagePort | undefined} */
let page;
/** @type {CardState | undefined} */
let shown;
let announcing = 0;
let lastObstacle = "";

/** @param {CardEvent} event */
function tellPage(event) {
  page?.postMessage(JSON.stringify(event));
}

/** @param {string} text */
function announce(text) {
  clearTimeout(announcing);
  // In Chromium, Orca often misses a frame's live region, but it always follows the focus.
  const isWaiting = document.hasFocus() && document.activeElement === byId("card");
  const announcement = byId("announcement");
  announcement.ariaLive = isWaiting ? "off" : "polite";
  announcing = setTimeout(() => {
    Object.assign(announcement, { textContent: text, ariaLabel: isWaiting ? text : null });
    if (isWaiting && document.activeElement === byId("card"))
      announcement.focus({ preventScroll: true });
  }, ANNOUNCING_MS);
}

/** @param {CardState | undefined} state */
function altTextOf(state) {
  return state?.description?.alt_text ?? state?.description?.caption?.text;
}

/** @param {KeptState} kept */
function keepingText({ state, problem }) {
  if (state === "waiting") return `${problem} The picture will be kept as soon as it can be.`;
  return state === "refused" ? `Not kept. ${problem}` : "Kept in the library.";
}

/** @param {CardState} state */
function render(state) {
  const { description, view, status, progress, depth, answers, kept } = state;
  const isSeen = Boolean(description?.type);
  const isGrowing = description?.sentence && progress === "working";
  byId("summary").textContent = view?.headline ?? "";
  byId("note").textContent = view?.note ?? "";
  byId("note").hidden = !view?.note;
  byId("status").textContent = (isGrowing ? "" : status) || (view?.problem ?? "");
  // Rows that stay the same keep the focus and the pointer.
  if (JSON.stringify(view?.rows) !== JSON.stringify(shown?.view?.rows)) {
    byId("details").replaceChildren(...elementsOf(view?.rows ?? [], tellPage));
  }
  byId("answers").replaceChildren(
    ...answers.map(({ question, answer, note }) =>
      element("p", {}, element("small", {}, `${question} ${note}`), answer),
    ),
  );
  byId("allow").hidden = progress !== "forbidden";
  byId("closer").hidden = !isSeen || depth === "full";
  for (const id of ["asking", "keep", "json"]) byId(id).hidden = !isSeen;
  byId("alt").hidden = !isSeen || !altTextOf(state);
  byId("keep").textContent = KEEP_LABELS[kept.state];
  byId("keeping").textContent = keepingText(kept);
  byId("keeping").hidden = !kept.problem;
  if (!shown) takeFocus(state);
  announceNews(state);
  shown = state;
  reportHeight();
}

/**
 * Orca hears a frame only once something in it has the focus.
 * @param {CardState} state
 */
function takeFocus({ position, progress, view, status }) {
  // The sentence takes seconds, so what is known already is spoken meanwhile.
  const known = progress === "working" ? [position, view?.headline, status] : ["Description"];
  byId("card").ariaLabel = known.filter(Boolean).join(" ");
  byId("card").focus({ preventScroll: true });
}

/**
 * Results, and not each step towards them.
 * @param {CardState} state
 */
function announceNews(state) {
  const { description, view, isDownloading, progress, answers, kept, position, detail } = state;
  const { answer, note, isPending } = answers.at(-1) ?? {};
  const wasPending = shown?.kept.state === "keeping" || shown?.kept.state === "waiting";
  if (wasPending && kept.state !== shown?.kept.state && (kept.problem || kept.state === "kept")) {
    return announce(keepingText(kept));
  }
  const before = shown?.answers.at(-1);
  if (shown && answer && !isPending && (before?.isPending || answer !== before?.answer)) {
    return announce(`${note} ${answer}`.trim());
  }
  const isLong = isDownloading && !shown?.isDownloading;
  const hasEnded = progress !== shown?.progress && progress !== "working" && progress !== "new";
  const isDeeper = progress === "done" && state.depth !== shown?.depth;
  if (!isLong && !hasEnded && !isDeeper) return;
  const parts = [position, description?.alt, view?.[detail], byId("status").textContent];
  // A retry that fails in the same way is no news.
  const obstacle = hasEnded && progress !== "done" ? state.status : "";
  if (!obstacle || obstacle !== lastObstacle) announce(parts.filter(Boolean).join(" "));
  lastObstacle = obstacle;
}

function reportHeight() {
  tellPage({ height: Math.ceil(document.body.getBoundingClientRect().height) });
}

/**
 * The asynchronous clipboard is closed to a frame in a page that is not secure.
 * @param {string} text
 */
function copy(text) {
  document.oncopy = (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  };
  const outcome = document.execCommand("copy") ? "Copied." : "The browser did not allow copying.";
  document.oncopy = null;
  byId("status").textContent = outcome;
  announce(outcome);
}

addEventListener("message", ({ ports: [port] }) => {
  if (page || !port) return;
  page = port;
  port.onmessage = ({ data }) => render(JSON.parse(data));
});
addEventListener("keydown", ({ key }) => key === "Escape" && tellPage({ action: "close" }));
for (const action of /** @type {const} */ (["close", "closer", "keep", "allow"])) {
  byId(action).addEventListener("click", () => tellPage({ action }));
}
byId("alt").addEventListener("click", () => copy(altTextOf(shown) ?? ""));
byId("json").addEventListener("click", () => copy(JSON.stringify(shown?.description)));
onSubmit("asking", () => {
  const ask = byId("question").value.trim();
  if (ask) tellPage({ ask });
  byId("question").value = "";
});
new ResizeObserver(reportHeight).observe(document.body);
