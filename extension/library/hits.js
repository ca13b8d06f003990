// One picture of the library page.

import { call } from "../shared/daemon.js";
import { element } from "../shared/elements.js";
import { forget } from "./undo.js";

/** @param {SeenOn} page */
function lineOf({ source, title, seen }) {
  const name = title || source;
  // An address from a page could be a script.
  const link = /^https?:/.test(source) && element("a", { href: source, rel: "noreferrer" }, name);
  const day = element("small", {}, new Date(seen).toLocaleDateString());
  return element("p", {}, link || name, " ", day);
}

/**
 * @param {Hit} hit
 * @param {Found["scope"]} scope Records outside it are not shown, so they stay.
 * @param {() => void} findSimilar
 */
export function itemOf(hit, scope, findSimilar) {
  const others = hit.pages.filter(({ source }) => source !== hit.source);
  const more = `Seen on ${others.length} more ${others.length > 1 ? "pages" : "page"}`;
  const details = element("details", { hidden: !others.length }, element("summary", {}, more));
  details.ontoggle = () => details.children[1] ?? details.append(...others.map(lineOf));
  const onclick = () => forget({ ...scope, image: hit.id }, [item], "the picture");
  /** @type {HTMLElement} */
  const item = element(
    "li",
    {},
    element("p", {}, hit.summary),
    lineOf(hit),
    details,
    element("p", {}, element("small", {}, hit.why.join("; "))),
    element(
      "p",
      { className: "line" },
      element("button", { onclick: findSimilar, hidden: !hit.has_thumbnail }, "Find similar"),
      element("button", { onclick }, scope.site ? `Forget on ${scope.site}` : "Forget"),
    ),
  );
  return item;
}

/** @param {HTMLElement} item @param {Hit} hit @param {AbortSignal} signal */
export async function addThumbnail(item, { id }, signal) {
  const src = URL.createObjectURL(await (await call(`thumbnail/${id}`, undefined, signal)).blob());
  item.prepend(element("img", { src, alt: "", onload: () => URL.revokeObjectURL(src) }));
}
