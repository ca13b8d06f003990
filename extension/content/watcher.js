// Noticing the changes to a page that matter to its annotations. Each costs little, since a page
// may make thousands a second.

/* exported Watcher */

const SETTLING_MS = 150;

class Watcher {
  #handlers;
  #signal;
  #address = location.href;
  #settling = 0;
  /** @type {WeakMap<Element, string>} */
  #backgrounds = new WeakMap();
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
    signal.addEventListener("abort", () => {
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

  /** @param {Document | ShadowRoot} root */
  #watch(root) {
    const attributeFilter = ["src", "srcset", "poster", "style", "class", "open", "hidden"];
    this.#mutations.observe(root, { childList: true, subtree: true, attributeFilter });
    const options = { capture: true, passive: true, signal: this.#signal };
    root.addEventListener("load", this.#noteLoad, options);
    for (const type of ["scroll", "transitionend", "animationend"]) {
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
    for (const { target, attributeName, addedNodes } of records) {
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

/** @param {Node} node */
function bringsPicture(node) {
  const pictures = 'img, canvas, video, svg[role="img"], [style*="url("]';
  return node instanceof Element && (node.matches(pictures) || !!node.querySelector(pictures));
}
