// Noticing the changes to a page that matter to its annotations. Each costs little, since a page
// may make thousands a second.

/* exported Watcher */

const SETTLING_MS = 150;
// No event tells of a redrawn canvas, or of what a script animates.
const POLLING_MS = 1000;
const MOST_REWRITES = 50;
// How far from its picture a caption may stand.
const CAPTION_REACH = 250;

class Watcher {
  #handlers;
  #signal;
  #address = location.href;
  #settling = 0;
  /** @type {WeakMap<Element, string>} */
  #backgrounds = new WeakMap();
  /** @type {Set<Node>} Where words may have changed. */
  #rewrites = new Set();
  #mutations = new MutationObserver((records) => this.#noteMutations(records));
  #resizes = new ResizeObserver(() => this.#noteMovement());
  // A lightbox or a slide was in the page all along, and gets a box when it is shown.
  #reveals = new IntersectionObserver((entries) => {
    if (entries.some((entry) => entry.boundingClientRect.width > 1)) this.#handlers.onNewPictures();
  });

  /**
   * @param {object} handlers
   * @param {() => void} handlers.onNewPictures
   * @param {(element: Element) => void} handlers.onOtherImage
   * @param {() => void} handlers.onMovement
   * @param {() => void} handlers.onSettled
   * @param {AbortSignal} signal
   */
  constructor(handlers, signal) {
    this.#handlers = handlers;
    this.#signal = signal;
    this.#watch(document);
    this.#resizes.observe(document.documentElement);
    for (const type of ["resize", "focus", "visibilitychange"]) {
      addEventListener(type, this.#noteMovement, { passive: true, signal });
    }
    const polling = setInterval(() => document.hidden || this.#noteMovement(), POLLING_MS);
    signal.addEventListener("abort", () => {
      clearInterval(polling);
      for (const observer of [this.#mutations, this.#resizes, this.#reveals]) observer.disconnect();
      clearTimeout(this.#settling);
    });
  }

  /** @param {Scan} scan */
  follow({ snapshot, elements, roots }) {
    this.#reveals.disconnect();
    for (const [n, element] of elements.entries()) {
      const { node, kind } = snapshot.pictures[n];
      if (kind === "img" && (snapshot.nodes[node][4]?.[2] ?? 0) <= 1 && !element.clientWidth) {
        this.#reveals.observe(element);
      }
      if (kind === "background") this.#hasOtherBackground(element);
    }
    for (const root of roots) this.#watch(root);
  }

  /** @param {Element[]} pictures @returns {boolean} Since the last call. */
  hasRewritesNear(pictures) {
    const nodes = [...this.#rewrites];
    this.#rewrites.clear();
    if (nodes.length >= MOST_REWRITES) return true;
    const places = nodes.flatMap((node) => placeAround(node) ?? []);
    const isNear = (/** @type {DOMRect} */ box) =>
      places.some((one) => areaOf(overlapOf(one, box)));
    return (
      places.length > 0 &&
      pictures.some((one) => isolated(() => isNear(one.getBoundingClientRect())))
    );
  }

  /** @param {Document | ShadowRoot} root */
  #watch(root) {
    this.#mutations.observe(root, {
      childList: true,
      characterData: true,
      subtree: true,
      attributeFilter: ["src", "srcset", "poster", "alt", "style", "class", "open", "hidden"],
    });
    const options = { capture: true, passive: true, signal: this.#signal };
    root.addEventListener("load", this.#noteLoad, options);
    for (const type of ["scroll", "transitionend", "animationend", "toggle"]) {
      root.addEventListener(type, this.#noteMovement, options);
    }
  }

  #noteLoad = (/** @type {Event} */ { target }) => {
    if (target instanceof HTMLImageElement) this.#handlers.onNewPictures();
  };

  #noteMovement = () => {
    this.#handlers.onMovement();
    // Not put off by further movement, since some pages never stand still.
    this.#settling ||= setTimeout(() => {
      this.#settling = 0;
      this.#handlers.onSettled();
    }, SETTLING_MS);
  };

  /** @param {MutationRecord[]} records */
  #noteMutations(records) {
    let hasNews = this.#address !== location.href;
    this.#address = location.href;
    for (const record of records) {
      const { target, attributeName, addedNodes } = record;
      const rewritten = this.#rewrites.size < MOST_REWRITES && rewrittenBy(record);
      if (rewritten) this.#rewrites.add(rewritten);
      if (!attributeName) hasNews ||= [...addedNodes].some(bringsPicture);
      else if (target instanceof Element && this.#showsOtherImage(target, attributeName)) {
        this.#handlers.onOtherImage(target);
        hasNews = true;
      }
    }
    if (hasNews) this.#handlers.onNewPictures();
    this.#noteMovement();
  }

  /** @param {Element} element @param {string} attribute */
  #showsOtherImage(element, attribute) {
    if (attribute === "style") return this.#hasOtherBackground(element);
    return /^(src|poster)/.test(attribute) && element.matches("img, video");
  }

  /** @param {Element} element */
  #hasOtherBackground(element) {
    const inline = element instanceof HTMLElement ? element.style.backgroundImage : "";
    const now = inline.includes("url(") ? inline : "";
    if (now === (this.#backgrounds.get(element) ?? "")) return false;
    this.#backgrounds.set(element, now);
    return true;
  }
}

/**
 * @param {MutationRecord} record
 * @returns {Node | null} A node at the place where it may have changed, shown or hidden words.
 */
function rewrittenBy({ type, target, attributeName, addedNodes, removedNodes, previousSibling }) {
  const hasWords = (/** @type {Node} */ node) => node instanceof Text || node.hasChildNodes();
  if (type === "childList") {
    const emptied = [...removedNodes].some(hasWords) ? (previousSibling ?? target) : null;
    return [...addedNodes].find(hasWords) ?? emptied;
  }
  if (attributeName !== "style") return hasWords(target) || attributeName === "alt" ? target : null;
  // Scripts animate by this attribute many times a second, but seldom with these properties.
  const isSwitched =
    target instanceof HTMLElement && (target.style.display || target.style.visibility);
  return isSwitched ? target : null;
}

/** @param {Node} node @returns {DOMRect | undefined} Where a picture would be, if it were its caption. */
function placeAround(node) {
  let element = node instanceof Element ? node : node.parentElement;
  while (element && !element.checkVisibility()) element = element.parentElement;
  if (!element) return undefined;
  const { x, y, width, height } = element.getBoundingClientRect();
  const reach = CAPTION_REACH;
  return new DOMRect(x - reach, y - reach, width + 2 * reach, height + 2 * reach);
}

/** @param {Node} node */
function bringsPicture(node) {
  const pictures = 'img, canvas, video, svg[role="img"], [style*="url("]';
  return node instanceof Element && (node.matches(pictures) || !!node.querySelector(pictures));
}
