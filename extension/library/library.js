// The library page. The search is in its address, so that Back and a reload bring it again.

import { deliver } from "../background/outbox.js";
import { call } from "../shared/daemon.js";
import { byId, element, onSubmit, say } from "../shared/elements.js";
import { hostOf, isOnSite } from "../shared/settings.js";
import { addThumbnail, itemOf } from "./hits.js";
import { finishForgetting, forget } from "./undo.js";

const PAGE_SIZE = 60;

let searching = new AbortController();
/** @type {{hits: Hit[], items: HTMLElement[], total: number}} */
let shown = { hits: [], items: [], total: 0 };

function currentSearch() {
  const given = Object.fromEntries(new URLSearchParams(location.search));
  const { q = "", like = "", since = "", until = "", offset = "" } = given;
  return { q, like, since, until, offset };
}

/** @param {Partial<ReturnType<typeof currentSearch>>} changes */
function go(changes) {
  const fields = Object.entries({ ...currentSearch(), offset: "", ...changes });
  history.pushState(null, "", `?${new URLSearchParams(fields.filter(([, value]) => value))}`);
  return search();
}

/** @param {Partial<ReturnType<typeof currentSearch>>} changes Made by a button that goes with them. */
function goToResults(changes) {
  byId("status").focus();
  go(changes);
}

async function search() {
  searching.abort();
  const { signal } = (searching = new AbortController());
  const { q, like, since, until, offset } = currentSearch();
  for (const [id, value] of Object.entries({ query: q, since, until })) byId(id).value = value;
  byId("similar").hidden = !like;
  say("Searching…");
  try {
    await finishForgetting();
    const words = [q, since && `since:${since}`, until && `until:${until}`].join(" ").trim();
    const query = {
      q: words,
      limit: PAGE_SIZE,
      offset: Number(offset),
      like: Number(like) || null,
    };
    /** @type {Found} */
    const found = await (await call("search", JSON.stringify(query), signal)).json();
    show(found);
    const { hits, items } = shown;
    // One at a time, since the annotations of other tabs share the connections.
    for (const [n, hit] of hits.entries()) {
      if (hit.has_thumbnail && !items[n].hidden)
        await addThumbnail(items[n], hit, signal).catch(() => signal.throwIfAborted());
    }
  } catch (error) {
    if (signal.aborted) return;
    byId("groups").replaceChildren();
    say(messageOf(error));
  }
}

/** @param {Found} found */
function show({ hits, groups, filters, scope, total }) {
  const items = hits.map((hit) =>
    itemOf(hit, scope, () => goToResults({ q: "", like: `${hit.id}` })),
  );
  shown = { hits, items, total };
  const focused = byId("filters").querySelector(":focus")?.textContent;
  byId("filters").replaceChildren(...Object.entries(filters).map(filterLine));
  [...byId("filters").querySelectorAll("button")].find((b) => b.textContent === focused)?.focus();
  const sections = groups.map(({ label, hits: members }) =>
    element(
      "div",
      {},
      element("h2", {}, label),
      element("ul", {}, ...members.map((n) => items[n])),
    ),
  );
  byId("groups").replaceChildren(...sections);
  if (scope.site) byId("site").value = String(scope.site);
  showCount();
}

/** @returns {{first: number, count: number, total: number}} Without those that were forgotten. */
function range() {
  const count = shown.items.filter((item) => !item.hidden).length;
  const total = shown.total - shown.items.length + count;
  return { first: Number(currentSearch().offset), count, total };
}

function showCount() {
  const { first, count, total } = range();
  const all = `${total.toLocaleString()} ${total > 1 ? "pictures" : "picture"}`;
  const isFiltered = Object.values(currentSearch()).some(Boolean);
  if (count) say(count < total ? `${first + 1} to ${first + count} of ${all}` : all);
  else if (total) say("None are left on this page.");
  else
    say(isFiltered ? "Nothing matches." : "Nothing is kept yet. Press Keep on a picture's card.");
  byId("previous").hidden = !first;
  byId("next").hidden = first + count >= total;
}

/** @param {[string, string[]]} filter */
function filterLine([name, values]) {
  const buttons = values.map((value) => {
    const filter = `${name}:${value.includes(" ") ? `"${value}"` : value}`;
    const query = ` ${currentSearch().q} `;
    const isOn = query.includes(` ${filter} `);
    const q = (isOn ? query.replace(` ${filter} `, " ") : query + filter).trim();
    return element("button", { onclick: () => go({ q }), ariaPressed: String(isOn) }, value);
  });
  return element(
    "div",
    { className: "line", role: "group", ariaLabel: name },
    element("span", { className: "faint" }, name),
    ...buttons,
  );
}

/** @param {string} id @param {() => unknown} act */
const onClick = (id, act) => byId(id).addEventListener("click", act);

onSubmit("searching", () =>
  go({ q: byId("query").value.trim(), since: byId("since").value, until: byId("until").value }),
);
onClick("unlike", () => goToResults({ like: "" }));
onClick("next", () => goToResults({ offset: String(range().first + range().count) }));
onClick("previous", () =>
  goToResults({ offset: String(Math.max(range().first - PAGE_SIZE, 0) || "") }),
);
onClick("everything", () => {
  if (confirm("Forget every picture in the library?"))
    forget({ all: true }, shown.items, "everything");
});
onSubmit("forgetting", () => {
  const site = hostOf(byId("site").value);
  if (!site) return void (byId("forgotten").textContent = "That is not the name of a site.");
  const isGone = (/** @type {Hit} */ { pages }) => pages.every((p) => isOnSite(p.source, site));
  forget(
    { site },
    shown.items.filter((_, n) => isGone(shown.hits[n])),
    `all from ${site}`,
  );
});
addEventListener("hitschange", showCount);
addEventListener("popstate", search);
deliver().finally(search);
