// An image's description in the accessibility tree, after the author's own words.
//
// It is part of the image's name. Reading on, with the arrow keys or Say All, NVDA and Orca speak
// no description but `aria-description` at most, and a page could read that attribute.

/* exported Readout */

// Text that is hidden in this way, from inside a closed root, is the only kind that a screen reader
// gets and a page cannot find.
const READOUT_STYLE = ":host { display: none !important; }";
// An earlier copy of this script may have left ids behind.
const READOUT_ID = `cutline-description-${Date.now()}`;

let readoutCount = 0;

class Readout {
  /** @type {HTMLElement | null} */
  #host = null;
  #said = "";
  #relation = "aria-labelledby";
  #lendsRole = false;
  #image;

  /** @param {Element} image */
  constructor(image) {
    this.#image = image;
  }

  /** @param {string} line Empty to leave the image as its author made it. */
  say(line) {
    if (line === this.#said && (!line || this.#host?.isConnected)) return;
    this.#remove();
    const image = this.#image;
    if (!line || !image.isConnected) return;
    // A name would stand in for the content of an element that has the picture as its background.
    const hasContent =
      !image.matches("svg, video") && (image.children[0] || image.textContent?.trim());
    this.#relation = hasContent ? "aria-describedby" : "aria-labelledby";
    const ids = this.#authorsIds();
    const name = hasContent || ids.length ? "" : authorsName(image);
    // A new host each time, since Firefox misses a change inside one.
    this.#host = hiddenText(`${name} ${line}`.trim());
    this.#said = line;
    // An id is seen only within its own tree.
    const root = image.getRootNode();
    (root instanceof ShadowRoot ? root : document.documentElement).appendChild(this.#host);
    image.setAttribute(this.#relation, [...ids, this.#host.id].join(" "));
    this.#lendsRole = !hasContent && !image.matches("[role], img, video, iframe, a, button, input");
    this.#lendsRole &&= !image.querySelector("text, a, foreignObject"); // The role would hide those.
    if (this.#lendsRole) image.role = "img";
  }

  #remove() {
    if (!this.#host) return;
    this.#host.remove();
    [this.#host, this.#said] = [null, ""];
    if (this.#lendsRole) this.#image.role = null;
    const ids = this.#authorsIds();
    if (ids.length) this.#image.setAttribute(this.#relation, ids.join(" "));
    else this.#image.removeAttribute(this.#relation);
  }

  /** A copy that the page made of another image may carry one of ours. */
  #authorsIds() {
    const ids = this.#image.getAttribute(this.#relation)?.split(/\s+/) ?? [];
    return ids.filter((id) => id && !id.startsWith("cutline-description-"));
  }
}

/** @param {Element} image @returns {string} With a full stop, at which a voice pauses. */
function authorsName(image) {
  const [label, alt, title] = ["aria-label", "alt", "title"].map((n) => image.getAttribute(n));
  const names = [label, alt, image.querySelector(":scope > title")?.textContent, title];
  const name = names.map((one) => one?.trim()).find(Boolean) ?? "";
  return /[\p{L}\p{N}]$/u.test(name) ? `${name}.` : name;
}

/** @param {string} textContent */
function hiddenText(textContent) {
  const host = document.createElement("span");
  host.id = `${READOUT_ID}-${readoutCount++}`;
  host.dataset.cutline = "";
  const style = Object.assign(document.createElement("style"), { textContent: READOUT_STYLE });
  // Chromium skips text that is the root's own child.
  const text = Object.assign(document.createElement("span"), { textContent });
  host.attachShadow({ mode: "closed" }).append(style, text);
  return host;
}
