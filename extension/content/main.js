// What the user does in a page: turning annotations on and off, and opening and closing cards.

class PageView {
  annotator = new Annotator();
  /** @type {{annotation: Annotation, frame: CardFrame, lit: number[], shown: string} | null} */
  #card = null;
  #isDrawPending = false;

  constructor() {
    const options = { capture: true, passive: true, signal: this.annotator.signal };
    const draw = () => this.#drawSoon();
    this.annotator.onChange = draw;
    this.annotator.onChipPress = (annotation) =>
      annotation === this.#card?.annotation ? this.#closeCard() : this.openCard(annotation);
    for (const type of ["scroll", "resize", "load", "transitionend"]) {
      addEventListener(type, draw, options);
      document.addEventListener(type, draw, options);
    }
    const isOutside = (/** @type {Event} */ event) => event.target !== this.annotator.overlay.host;
    addEventListener("pointerdown", (event) => isOutside(event) && this.#closeCard(), options);
    addEventListener("keydown", (event) => event.key === "Escape" && this.#closeCard(), options);
  }

  /** @param {Annotation} annotation */
  openCard(annotation) {
    this.#closeCard();
    const frame = new CardFrame(this.annotator.overlay, (event) => {
      if ("highlight" in event && this.#card) this.#card.lit = event.highlight;
      if ("close" in event) {
        this.#closeCard();
        annotation.chip.focus({ preventScroll: true });
      }
      this.#drawSoon();
    });
    this.#card = { annotation, frame, lit: [], shown: "" };
    annotation.chip.ariaExpanded = "true";
    this.annotator.describeNow(annotation);
    this.#drawSoon();
  }

  #closeCard() {
    if (!this.#card) return;
    this.#card.frame.remove();
    this.#card.annotation.chip.ariaExpanded = "false";
    this.#card = null;
    this.annotator.overlay.drawOutlines([], []);
  }

  #drawSoon() {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      for (const annotation of this.annotator.annotations.values()) {
        annotation.placeChip(this.annotator.overlay);
      }
      this.#drawCard();
    });
  }

  #drawCard() {
    if (!this.#card) return;
    const { annotation, frame, lit, shown } = this.#card;
    const { overlay, annotations } = this.annotator;
    if (annotations.get(annotation.element) !== annotation) return this.#closeCard();
    const box = annotation.element.getBoundingClientRect();
    const state = annotation.cardState();
    this.#card.shown = JSON.stringify(state);
    if (this.#card.shown !== shown) frame.show(state);
    frame.placeBy(box);
    overlay.drawOutlines(annotation.description?.regions ?? [], lit);
    overlay.placeOutlines(box, annotation.describedRect());
  }
}

/**
 * The browser tells only the address of the image that was right-clicked, which several may share.
 * @param {Collected} collected
 * @param {string} address
 */
function clickedImage({ snapshot, elements }, address) {
  const hovered = [...document.querySelectorAll(":hover")].at(-1)?.getBoundingClientRect();
  const target = hovered ?? new DOMRect(0, 0, innerWidth, innerHeight);
  const distance = (/** @type {Element} */ element) => {
    const { x, y, width } = element.getBoundingClientRect();
    return width ? Math.hypot(x - target.x, y - target.y) : Number.MAX_VALUE;
  };
  const { pictures } = snapshot;
  const same = elements.filter(
    (e, n) => pictures[n].url === address || (e instanceof HTMLImageElement && e.src === address),
  );
  // Browsers leave out a very long data: address.
  const candidates = same.length
    ? same
    : elements.filter((element) => element.matches("img:hover"));
  return candidates.sort((first, second) => distance(first) - distance(second))[0];
}

/** @type {PageView | null} */
let view = null;

/* exported isAnnotating */
function isAnnotating() {
  return Boolean(view?.annotator.coversWholePage);
}

/** @param {Command} command */
async function obey(command) {
  if ("annotate" in command && !command.annotate) {
    view?.annotator.stop();
    view = null;
    return;
  }
  const current = (view ??= new PageView());
  const { annotator } = current;
  try {
    if ("annotate" in command) return await annotator.annotatePage();
    const annotation = await annotator.annotateOne((page) => clickedImage(page, command.describe));
    if (annotation) current.openCard(annotation);
    else annotator.overlay.notify("That image is no longer on the page.");
  } catch (error) {
    annotator.overlay.notify(error instanceof Error ? error.message : String(error));
  }
}

chrome.runtime.onMessage.addListener((command) => void obey(command));
