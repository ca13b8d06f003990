// The library page: searching the pictures that were kept, and forgetting them.

import { deliver } from "../background/outbox.js";
import { call } from "../shared/daemon.js";
import { byId, element, onSubmit, say } from "../shared/elements.js";

let searching = new AbortController();

/** @param {Record<string, string>} [more] */
async function search(more = {}) {
  searching.abort();
  const { signal } = (searching = new AbortController());
  const q = byId("query").value.trim();
  say("Searching…");
  try {
    const response = await call(
      `search?${new URLSearchParams({ q, limit: "60", ...more })}`,
      undefined,
      signal,
    );
    /** @type {Found} */
    const { hits, groups, filters, scope } = await response.json();
    const empty = q ? "Nothing matches." : "Nothing is kept yet. Press Keep on a picture's card.";
    say(hits.length ? `${hits.length} ${hits.length > 1 ? "pictures" : "picture"}` : empty);
    byId("filters").replaceChildren(...Object.entries(filters).map(filterLine));
    const items = hits.map((hit) => itemOf(hit, scope));
    const sections = groups.map(({ label, hits: members }) =>
      element(
        "div",
        {},
        element("h2", {}, label),
        element("ul", {}, ...members.map((n) => items[n])),
      ),
    );
    byId("groups").replaceChildren(...sections);
    // One at a time, since the annotations of other tabs share the connections.
    for (const [n, hit] of hits.entries())
      if (hit.has_thumbnail) await addThumbnail(items[n], hit, signal);
  } catch (error) {
    if (!signal.aborted) say(messageOf(error));
  }
}

/** @param {[string, string[]]} filter */
function filterLine([name, values]) {
  const buttons = values.map((value) => {
    const filter = `${name}:${value.includes(" ") ? `"${value}"` : value}`;
    const query = ` ${byId("query").value} `;
    const isOn = query.includes(` ${filter} `);
    const onclick = () => {
      byId("query").value = (isOn ? query.replace(` ${filter} `, " ") : query + filter).trim();
      search();
    };
    return element("button", { onclick, ariaPressed: String(isOn) }, value);
  });
  return element(
    "div",
    { className: "line", role: "group", ariaLabel: name },
    element("span", { className: "faint" }, name),
    ...buttons,
  );
}

/** @param {Hit} hit @param {Found["scope"]} scope Records outside it are not shown, so they stay. */
function itemOf({ id, source, title, summary, seen, why, has_thumbnail: hasPixels }, scope) {
  const name = title || source;
  // An address from a page could be a script.
  const page = /^https?:/.test(source)
    ? element("a", { href: source, rel: "noreferrer" }, name)
    : name;
  const similar = () => {
    byId("query").value = "";
    search({ like: String(id) });
  };
  const forget = () =>
    call("forget", JSON.stringify({ ...scope, image: id })).then(
      () => search(),
      (e) => say(messageOf(e)),
    );
  return element(
    "li",
    {},
    element("p", {}, summary),
    element("p", {}, page, " ", element("small", {}, new Date(seen).toLocaleDateString())),
    element("p", {}, element("small", {}, why.join("; "))),
    element(
      "p",
      { className: "line" },
      element("button", { onclick: similar, hidden: !hasPixels }, "Find similar"),
      element("button", { onclick: forget }, scope.site ? `Forget on ${scope.site}` : "Forget"),
    ),
  );
}

/** @param {HTMLElement} item @param {Hit} hit @param {AbortSignal} signal */
async function addThumbnail(item, { id }, signal) {
  const src = URL.createObjectURL(await (await call(`thumbnail/${id}`, undefined, signal)).blob());
  item.prepend(element("img", { src, alt: "", onload: () => URL.revokeObjectURL(src) }));
}

onSubmit("searching", () => search());
deliver().finally(search);
