// The layer over the page: chips, outlines and notices. It moves nothing of the page's own, and
// holds no description, since a page can search even a closed shadow root for text.

/* exported Overlay */

const OVERLAY_STYLE = `
  :host {
    all: initial !important; position: absolute !important; top: 0 !important; left: 0 !important;
  }
  :host > * { position: absolute; box-sizing: border-box; }
  [hidden] { display: none; }
  .chip {
    width: 32px; height: 28px; padding: 5px 7px; border: 1px solid #fffa; border-radius: 8px;
    background: #15181dd9; color: #fff; cursor: pointer; box-shadow: 0 1px 4px #0006;
  }
  .chip::before {
    content: ""; display: block; height: 100%; box-sizing: border-box;
    background: linear-gradient(currentColor 56%, #0000 0 72%, #ffd23f 0 88%, #0000 0);
  }
  .chip[aria-busy="true"] { color: #fff7; }
  .chip:hover, .chip[aria-expanded="true"] { background: #15181d; border-color: #ffd23f; }
  .chip:focus-visible { outline: 2px solid #ffd23f; outline-offset: 1px; }
  svg { pointer-events: none; filter: drop-shadow(0 0 1px #000); }
  path {
    fill: none; fill-rule: evenodd; stroke: #fff; stroke-width: 1.5; stroke-linejoin: round;
    vector-effect: non-scaling-stroke;
  }
  path.lit { fill: #ffd23f40; stroke: #ffd23f; stroke-width: 2.5; }
  iframe { z-index: 1; border: 0; border-radius: 12px; box-shadow: 0 0 0 1px #8885, 0 8px 28px #0005; }
  .notice {
    position: fixed; top: 16px; right: 16px; max-width: 340px; padding: 10px 14px; border-radius: 10px;
    background: #15181d; color: #fff; font: 14px/1.4 system-ui, sans-serif; box-shadow: 0 0 0 1px #fff5;
  }
  .notice:empty { padding: 0; box-shadow: none; }
`;

class Overlay {
  host = document.createElement("div");
  #root = this.host.attachShadow({ mode: "closed" });
  #notice = document.createElement("div");
  #outlines = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  #noticeTimer = 0;

  constructor() {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(OVERLAY_STYLE);
    this.#root.adoptedStyleSheets = [sheet];
    this.#notice.className = "notice";
    this.#notice.role = "status";
    this.#outlines.ariaHidden = "true";
    this.#outlines.setAttribute("preserveAspectRatio", "none");
    this.#root.append(this.#outlines, this.#notice);
    this.host.popover = "manual";
    this.raise();
  }

  /** Go on top. Under a modal dialog, only what is inside it takes clicks. */
  raise() {
    const parent = document.querySelector("dialog:modal") ?? document.documentElement;
    if (this.host.parentNode === parent) return;
    parent.append(this.host);
    this.host.showPopover();
  }

  /** @param {HTMLElement} element */
  add(element) {
    this.#root.append(element);
  }

  /** @param {() => void} onPress */
  addChip(onPress) {
    const chip = document.createElement("button");
    Object.assign(chip, {
      className: "chip",
      title: "Describe this image",
      hidden: true,
      ariaExpanded: "false",
    });
    chip.addEventListener("click", (event) => {
      event.stopPropagation();
      if (event.isTrusted) onPress();
    });
    this.add(chip);
    return chip;
  }

  /**
   * @param {HTMLElement | SVGElement} element
   * @param {number} x
   * @param {number} y In the viewport.
   */
  place(element, x, y) {
    element.style.left = `${x + scrollX}px`;
    element.style.top = `${y + scrollY}px`;
  }

  /**
   * @param {Description["regions"]} regions
   * @param {number[]} lit
   */
  drawOutlines(regions, lit) {
    const paths = regions.flatMap(({ label, outline }, number) => {
      if (!label || (lit.length && !lit.includes(number))) return [];
      const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
      path.setAttribute("d", outline.map((ring) => `M${ring.join(" ")}Z`).join(""));
      path.classList.toggle("lit", lit.length > 0);
      return [path];
    });
    this.#outlines.replaceChildren(...paths);
  }

  /**
   * @param {DOMRect} box The element's, to which the outlines are cut.
   * @param {DOMRect} image Where the pixels that were described lie.
   */
  placeOutlines(box, image) {
    const across = [box.x - image.x, box.width].map((length) => length / (image.width || 1));
    const down = [box.y - image.y, box.height].map((length) => length / (image.height || 1));
    this.#outlines.setAttribute("viewBox", [across[0], down[0], across[1], down[1]].join(" "));
    Object.assign(this.#outlines.style, { width: `${box.width}px`, height: `${box.height}px` });
    this.place(this.#outlines, box.x, box.y);
  }

  /** @param {string} message */
  notify(message) {
    this.#notice.textContent = message;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => this.#notice.replaceChildren(), 8000);
  }

  /**
   * @template T
   * @param {() => Promise<T>} work
   */
  async whileInvisible(work) {
    // Not `hidden`, which would take the focus from a chip or the card.
    const veil = new CSSStyleSheet();
    veil.replaceSync(":host { opacity: 0 !important; }");
    this.#root.adoptedStyleSheets.push(veil);
    try {
      return await work();
    } finally {
      this.#root.adoptedStyleSheets.pop();
    }
  }
}
