// The card's rows: what the page says, and the facets, each with its source.

import { element } from "../shared/elements.js";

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
  ocr: "written in it",
  filename: "file name",
  context: "nearby text",
  title: "page title",
};

/** @type {(text: string, note?: string | null) => (Node | string)[]} */
const noted = (text, note) => [text, ...(note ? [" ", element("small", {}, note)] : [])];

/**
 * The page's most telling source, and whether the pixels agree.
 * @param {string[]} sources
 */
function sourceNote(sources) {
  const named = sources.filter((source, n) => n === 0 || source === "pixels");
  return named.map((source) => SOURCES[source] ?? source).join(" + ");
}

/**
 * @param {Description} description
 * @param {(event: CardEvent) => void} tellPage
 */
export function rowsOf({ caption, mentions, facets, objects, text }, tellPage) {
  /** @type {(target: HTMLElement, on: CardEvent, off: CardEvent) => HTMLElement} */
  const pointable = (target, on, off) => {
    target.onpointerenter = target.onfocus = () => tellPage(on);
    target.onpointerleave = target.onblur = () => tellPage(off);
    return target;
  };
  /** @type {(quote: string, note?: string | null) => HTMLElement} */
  const block = (quote, note) =>
    element("span", { className: "quote", tabIndex: 0 }, ...noted(quote, note));
  /** @type {(quote: string, note?: string | null) => HTMLElement} */
  const quoted = (quote, note) => pointable(block(quote, note), { quote }, { quote: "" });
  /** @type {(term: Term, withSource: boolean) => HTMLElement} */
  const tag = (term, withSource) => {
    const content = noted(termText(term), withSource ? sourceNote(term.from) : null);
    const label = term.label === "people" ? "person" : term.label;
    const boxes = objects.flatMap((thing, n) =>
      thing.label === label || (term.specific && thing.label.endsWith(label)) ? [n] : [],
    );
    if (!boxes.length && !term.regions.length)
      return element("span", { className: "term" }, ...content);
    const highlight = { regions: term.regions, objects: withSource ? boxes : [] };
    return pointable(
      element("button", { className: "term" }, ...content),
      { highlight },
      { highlight: null },
    );
  };
  const relations = facets.relation
    .slice(0, 3)
    .map(({ subject, predicate, object, from }) =>
      element(
        "span",
        { className: "term" },
        ...noted(`${subject} · ${predicate} · ${object}`, sourceNote(from)),
      ),
    );
  /** @type {Record<string, HTMLElement[]>} */
  const rows = {
    Caption: caption ? [quoted(caption.text, caption.credit && `Credit: ${caption.credit}`)] : [],
    Mention: mentions.slice(0, 2).map((mention) => quoted(mention.text)),
    Text: text ? [block(text.replaceAll("\n", " / "))] : [],
  };
  for (const [facet, name] of FACETS)
    rows[name] = facets[facet].map((t) => tag(t, facet !== "perceptual"));
  return Object.entries({ ...rows, Relations: relations })
    .filter(([, values]) => values.length)
    .flatMap(([name, values]) => [element("dt", {}, name), element("dd", {}, ...values)]);
}
