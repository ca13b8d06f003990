// The layer over the page: chips, outlines and notices. It moves nothing of the page's own, and
// holds no description, since a page can search even a closed shadow root for text.

/* exported Overlay */

const OVERLAY_STYLE = `
  :host {
    all: initial !important; position: absolute !important; top: 0 !important; left: 0 !important;
  }
  :host::backdrop { display: none !important; }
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
  .mark { pointer-events: none; background: #ffd23f59; border-bottom: 2px solid #e0a800; }
  iframe { z-index: 1; border: 0; border-radius: 12px; box-shadow: 0 0 0 1px #8885, 0 8px 28px #0005; }
  .notice {
    position: fixed; top: 16px; right: 16px; max-width: 340px; padding: 10px 14px; border-radius: 10px;
    background: #15181d; color: #fff; font: 14px/1.4 system-ui, sans-serif; box-shadow: 0 0 0 1px #fff5;
  }
  .notice:empty { padding: 0; box-shadow: none; }
`;

// A screen reader ignores a live region that is filled as it appears.
const NOTICE_DELAY_MS = 200;
const NOTICE_MS = 8000;
const FAREWELL_MS = 2500;

class Overlay {
  host = document.createElement("div");
  #root = this.host.attachShadow({ mode: "closed" });
  #notice = document.createElement("div");
  #outlines = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  #veil = document.createElement("style");
  #unzoom = document.createElement("style");
  /** @type {Element[]} The page's popovers that it has been put above. */
  #beneath = [];
  /** @type {HTMLElement[]} */
  #marks = [];
  #noticeTimer = 0;
  #scroll = [0, 0];

  constructor() {
    const style = Object.assign(document.createElement("style"), { textContent: OVERLAY_STYLE });
    this.#notice.className = "notice";
    this.#notice.role = "status";
    this.#outlines.ariaHidden = "true";
    this.#outlines.setAttribute("preserveAspectRatio", "none");
    this.#root.append(style, this.#veil, this.#unzoom, this.#outlines, this.#notice);
    this.host.popover = "manual";
    // An upgrade ends the scripts that were here, and Firefox gives them no time to tidy up.
    for (const leftover of document.querySelectorAll("[data-cutline]")) leftover.remove();
    this.host.dataset.cutline = "";
    this.drawOutlines([], false);
    this.raise();
  }

  /**
   * Go on top. Outside a modal dialog nothing takes clicks, and a click outside a popover shuts it.
   * @param {Element[]} [pictures]
   */
  raise(pictures = []) {
    const open = openPopovers();
    const lightbox = open.findLast(
      (popover) => popover.contains(this.host) || pictures.some((one) => popover.contains(one)),
    );
    const parent = lightbox ?? document.querySelector("dialog:modal") ?? document.documentElement;
    if (this.host.parentNode !== parent) parent.append(this.host);
    else if (open.some((popover) => !this.#beneath.includes(popover))) this.host.hidePopover();
    this.#beneath = open;
    this.host.togglePopover(true);
    const rule = `:host { zoom: ${1 / (parent.currentCSSZoom ?? 1)} !important; }`;
    if (this.#unzoom.textContent !== rule) this.#unzoom.textContent = rule;
  }

  /** @param {string} farewell Stays a moment longer. */
  remove(farewell) {
    if (!farewell) return this.host.remove();
    this.notify(farewell);
    setTimeout(() => this.host.remove(), FAREWELL_MS);
  }

  /** @param {HTMLElement} element */
  add(element) {
    this.#root.append(element);
  }

  /** @param {string | null} alt @param {() => void} onPress */
  addChip(alt, onPress) {
    const chip = document.createElement("button");
    Object.assign(chip, {
      className: "chip",
      title: "Describe this image",
      ariaLabel: alt?.trim() ? `Describe this image: ${alt.slice(0, 60)}` : null,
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

  /** Call it before placing things. Reading the position between them would cost a layout each. */
  noteScroll() {
    this.#scroll = [scrollX, scrollY];
  }

  /**
   * @param {HTMLButtonElement} chip
   * @param {[number, number] | null} point
   * @param {boolean} isBusy
   */
  placeChip(chip, point, isBusy) {
    chip.hidden = !point;
    if (chip.ariaBusy !== String(isBusy)) chip.ariaBusy = String(isBusy);
    if (point) this.place(chip, ...point);
  }

  /**
   * @param {HTMLElement | SVGElement} element
   * @param {number} x
   * @param {number} y In the viewport.
   */
  place(element, x, y) {
    element.style.left = `${x + this.#scroll[0]}px`;
    element.style.top = `${y + this.#scroll[1]}px`;
  }

  /** @param {Ring[][]} shapes @param {boolean} areLit */
  drawOutlines(shapes, areLit) {
    const paths = shapes.map((rings) => {
      const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
      path.setAttribute("d", rings.map((ring) => `M${ring.join(" ")}Z`).join(""));
      path.classList.toggle("lit", areLit);
      return path;
    });
    this.#outlines.replaceChildren(...paths);
    this.#outlines.style.display = paths.length ? "" : "none";
  }

  /** @param {DOMRect[]} rects Of the page's text. */
  drawMarks(rects) {
    for (const mark of this.#marks) mark.remove();
    this.#marks = rects.map(({ x, y, width, height }) => {
      const mark = Object.assign(document.createElement("span"), { className: "mark" });
      Object.assign(mark.style, { width: `${width}px`, height: `${height}px` });
      this.place(mark, x, y);
      return mark;
    });
    this.#root.append(...this.#marks);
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
    if (message) this.raise();
    this.#notice.replaceChildren();
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => {
      this.#notice.textContent = message;
      this.#noticeTimer = setTimeout(() => this.#notice.replaceChildren(), NOTICE_MS);
    }, NOTICE_DELAY_MS);
  }

  /**
   * For a screenshot. Not by `hidden`, which would take the focus from a chip or the card.
   * @param {boolean} isVeiled
   */
  veil(isVeiled) {
    this.#veil.textContent = isVeiled ? ":host { opacity: 0 !important; }" : "";
  }
}
