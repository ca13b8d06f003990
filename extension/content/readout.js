// An image's description in the accessibility tree, after its alt and the author's own.

/* exported Readout */

// Text that is hidden in this way, from inside a closed root, is the only kind that a screen reader
// gets and a page cannot find.
const READOUT_STYLE = ":host { display: none !important; }";

let readoutCount = 0;

class Readout {
  #host = document.createElement("span");
  // Chromium skips text that is the root's own child.
  #text = document.createElement("span");
  #image;

  /** @param {Element} image */
  constructor(image) {
    this.#image = image;
    this.#host.id = `cutline-description-${readoutCount++}`;
    const style = Object.assign(document.createElement("style"), { textContent: READOUT_STYLE });
    this.#host.attachShadow({ mode: "closed" }).append(style, this.#text);
  }

  /** @param {string} text */
  say(text) {
    if (!text) return this.remove();
    if (this.#text.textContent !== text) this.#text.textContent = text;
    if (this.#host.isConnected || !this.#image.isConnected) return;
    // An id is seen only within its own tree.
    const root = this.#image.getRootNode();
    (root instanceof ShadowRoot ? root : document.documentElement).appendChild(this.#host);
    this.#image.setAttribute("aria-describedby", [...this.#authorsIds(), this.#host.id].join(" "));
  }

  remove() {
    if (!this.#host.parentNode) return;
    this.#host.remove();
    const ids = this.#authorsIds();
    if (ids.length) this.#image.setAttribute("aria-describedby", ids.join(" "));
    else this.#image.removeAttribute("aria-describedby");
  }

  /** A copy that the page made of another image may carry one of ours. */
  #authorsIds() {
    const ids = this.#image.getAttribute("aria-describedby")?.split(/\s+/) ?? [];
    return ids.filter((id) => id && !id.startsWith("cutline-description-"));
  }
}
