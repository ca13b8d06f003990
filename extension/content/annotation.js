// One image's chip, and all that is known of the image.

/* exported Annotation */

// A chip would hide much of a thumbnail, which a right-click still describes.
const SMALLEST_WITH_CHIP = 80;

let annotationCount = 0;

class Annotation {
  id = annotationCount++;
  /** @type {Description | null} */
  description = null;
  /** @type {View | null} The description in words. */
  view = null;
  /** @type {"new" | "working" | "out of view" | "forbidden" | "offline" | "failed" | "done"} */
  progress = "new";
  /** @type {"facets" | "full"} The deepest that has been asked for. */
  depth = "facets";
  status = "";
  isDownloading = false;
  isVisible = false;
  isCovered = false;
  retakes = 0;
  /** Whether depth full has been tried unasked. */
  wasDeepened = false;
  /** @type {{question: string, answer: string, note: string, isPending: boolean}[]} */
  answers = [];
  /** Changes when the element shows another image, or has another caption. */
  source = "";
  /** @type {Pixels["place"] | null} */
  place = null;
  /** Settles when the description that the user last asked for has ended. */
  work = Promise.resolve();
  #cancelling = new AbortController();
  #readout;

  /**
   * @param {Element} element
   * @param {HTMLButtonElement} chip
   * @param {Scan} scan The latest that has it.
   * @param {number} picture Its position among the pictures of that scan.
   */
  constructor(element, chip, scan, picture) {
    this.element = element;
    this.chip = chip;
    this.scan = scan;
    this.picture = picture;
    this.#readout = new Readout(element);
  }

  /** Cancels the work under way, and gives the signal for the next. */
  restart() {
    this.#cancelling.abort();
    this.#cancelling = new AbortController();
    return this.#cancelling.signal;
  }

  /** What was said of the element's former image would now be false. */
  forget() {
    this.restart();
    this.#readout.remove();
    Object.assign(this, { description: null, progress: "new", depth: "facets", status: "" });
    Object.assign(this, { view: null, answers: [], source: "", place: null, retakes: 0 });
    this.wasDeepened = false;
  }

  remove() {
    this.forget();
    this.chip.remove();
  }

  /** @param {Settings["detail"]} detail */
  readOut(detail) {
    // Until then it would only repeat the caption, which is read anyway.
    this.#readout.say((this.description?.type && this.view?.[detail]) || "");
  }

  /** @returns {[number, number] | null} Where in the viewport its chip belongs, if it has one. */
  chipPoint() {
    const box = this.isVisible ? this.element.getBoundingClientRect() : null;
    if (!box || Math.max(box.width, box.height) < SMALLEST_WITH_CHIP) return null;
    return [box.left + 8, box.top + Math.min(8, box.height / 2 - 14)];
  }

  /** Out of view, a transparent image may only be waiting to fade in. */
  get isShown() {
    const options = { visibilityProperty: true, opacityProperty: this.isVisible };
    return !this.element.matches("audio") && this.element.checkVisibility(options);
  }

  get statusText() {
    return this.status || (this.progress === "done" ? "" : "Looking at the picture…");
  }
}
