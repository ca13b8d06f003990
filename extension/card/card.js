// The card: one image's description. Every text is set as text, never as markup.

import { byId } from "../shared/elements.js";

/** @type {[keyof Omit<Description["facets"], "relation">, string][]} */
const FACETS = [
  ["object", "Objects"],
  ["scene", "Scene"],
  ["perceptual", "Looks"],
  ["abstract", "About"],
];
/** @type {Record<string, string | undefined>} */
const SOURCES = {
  pixels: "seen",
  filename: "file name",
  context: "nearby text",
  title: "page title",
};

/** @type {MessagePort | undefined} */
let page;

/** @param {CardEvent} event */
function tellPage(event) {
  page?.postMessage(event);
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** @type {(className: string, text: string, note?: string | null) => HTMLElement} */
function noted(className, text, note) {
  return element("span", className, text, ...(note ? [" ", element("small", "", note)] : []));
}

/**
 * The page's most telling source, and whether the pixels agree.
 * @param {string[]} sources
 */
function sourceNote(sources) {
  const named = sources.filter((source, n) => n === 0 || source === "pixels");
  return named.map((source) => SOURCES[source] ?? source).join(" + ");
}

/** @type {(term: Term, withSource: boolean) => HTMLElement} */
function termTag({ label, count, attributes, from, regions }, withSource) {
  const words = [count ?? "", ...attributes, label].join(" ").trim();
  const tag = noted("term", words, withSource ? sourceNote(from) : null);
  if (regions.length) {
    tag.tabIndex = 0;
    tag.onpointerenter = tag.onfocus = () => tellPage({ highlight: regions });
    tag.onpointerleave = tag.onblur = () => tellPage({ highlight: [] });
  }
  return tag;
}

/**
 * @param {Description} description
 * @returns {[string, HTMLElement[]][]}
 */
function rows({ caption, mentions, facets }) {
  const relations = facets.relation.map(({ subject, predicate, object, from }) =>
    noted("term", `${subject} · ${predicate} · ${object}`, sourceNote(from)),
  );
  /** @type {[string, HTMLElement[]][]} */
  const terms = FACETS.map(([facet, name]) => [
    name,
    facets[facet].map((t) => termTag(t, facet !== "perceptual")),
  ]);
  return [
    [
      "Caption",
      caption ? [noted("quote", caption.text, caption.credit && `Credit: ${caption.credit}`)] : [],
    ],
    ["Mention", mentions.slice(0, 2).map(({ text }) => noted("quote", text))],
    ...terms,
    ["Relations", relations],
  ];
}

/** @param {CardState} state */
function render({ description, status }) {
  const problem = description?.problem ? `Not seen: ${description.problem}.` : "";
  // The caption has a row of its own, so the summary's quotation of it is left out.
  byId("summary").textContent = description?.summary.replace(/^Captioned “.*”\.? ?/, "") ?? "";
  byId("status").textContent = status || problem;
  const filled = description ? rows(description).filter(([, values]) => values.length) : [];
  byId("details").replaceChildren(
    ...filled.flatMap(([name, values]) => [element("dt", "", name), element("dd", "", ...values)]),
  );
  reportHeight();
}

function reportHeight() {
  tellPage({ height: Math.ceil(document.body.getBoundingClientRect().height) });
}

addEventListener("message", ({ ports: [port] }) => {
  if (page || !port) return;
  page = port;
  port.onmessage = ({ data }) => render(data);
});
addEventListener("keydown", ({ key }) => key === "Escape" && tellPage({ close: true }));
byId("close").addEventListener("click", () => tellPage({ close: true }));
new ResizeObserver(reportHeight).observe(document.body);
