// The card's rows, as the daemon has worded them.

import { element } from "../shared/elements.js";

/**
 * @param {Row[]} rows
 * @param {(event: CardEvent) => void} tellPage
 */
export function elementsOf(rows, tellPage) {
  /** @type {(target: HTMLElement, on: CardEvent, off: CardEvent) => HTMLElement} */
  const pointable = (target, on, off) => {
    target.onpointerenter = target.onfocus = () => tellPage(on);
    target.onpointerleave = target.onblur = () => tellPage(off);
    return target;
  };
  /** @param {Item} item */
  const elementOf = ({ text, note, kind, regions, objects }) => {
    const content = [text, ...(note ? [" ", element("small", {}, note)] : [])];
    if (kind !== "term") {
      const block = element("span", { className: "quote", tabIndex: 0 }, ...content);
      return kind === "quote" ? pointable(block, { quote: text }, { quote: "" }) : block;
    }
    if (!regions.length && !objects.length)
      return element("span", { className: "term" }, ...content);
    const button = element("button", { className: "term" }, ...content);
    return pointable(button, { highlight: { regions, objects } }, { highlight: null });
  };
  return rows.flatMap(({ name, items }) => [
    element("dt", {}, name),
    element("dd", {}, ...items.map(elementOf)),
  ]);
}
