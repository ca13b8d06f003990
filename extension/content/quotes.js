// Finding where a caption or a mention stands in the page.

/* exported findQuote */

// A credit may have been cut from its middle, so only its two ends are sought.
const END_LENGTH = 24;

/** @param {string | null} text */
const squeezed = (text) => (text ?? "").replace(/\s+/g, "");

/**
 * @param {Element} image Of several places with the text, the nearest to it is taken.
 * @param {string} quote
 * @returns {Range | null}
 */
function findQuote(image, quote) {
  const whole = squeezed(quote);
  const [head, tail] = [whole.slice(0, END_LENGTH), whole.slice(-END_LENGTH)];
  const holds = (/** @type {Node} */ node) => {
    const text = squeezed(node.textContent);
    return text.includes(head) && text.includes(tail);
  };
  /** @type {Node | null} */
  let holder = image;
  while (holder && !holds(holder))
    holder = holder instanceof ShadowRoot ? holder.host : holder.parentNode;
  if (!holder || !whole) return null;
  const isShown = (/** @type {Node} */ node) => node instanceof Element && node.checkVisibility();
  for (let inner; (inner = [...holder.childNodes].filter(isShown).find(holds));) holder = inner;

  /** @type {[Node, number][]} */
  const letters = [];
  const walker = document.createTreeWalker(holder, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode());) {
    for (const { index } of (node.textContent ?? "").matchAll(/\S/g)) letters.push([node, index]);
  }
  const text = squeezed(holder.textContent);
  const start = text.includes(whole) ? text.indexOf(whole) : text.indexOf(head);
  const end = text.indexOf(tail, start + whole.length - tail.length) + tail.length - 1;
  if (!letters[start] || !letters[end] || end < start) return null;
  const range = document.createRange();
  range.setStart(...letters[start]);
  range.setEnd(letters[end][0], letters[end][1] + 1);
  return range;
}
