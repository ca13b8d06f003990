// One image's chip, and all that is known of the image.

/* exported Annotation */

class Annotation {
  /** @type {Description | null} */
  description = null;
  /** @type {"new" | "working" | "out of view" | "failed" | "done"} */
  progress = "new";
  status = "";
  isVisible = false;
  /** Its position among the pictures of the latest snapshot. */
  picture = -1;
  /**
   * For pixels from a screenshot, the part of the element that they show, in fractions of it.
   * @type {DOMRect | null}
   */
  #capturedPart = null;

  /**
   * @param {Element} element
   * @param {string} source Changes when the element shows another image, or has another caption.
   * @param {HTMLButtonElement} chip
   */
  constructor(element, source, chip) {
    this.element = element;
    this.source = source;
    this.chip = chip;
  }

  /** @param {DOMRect} rect The part of the screen that its pixels were taken from. */
  noteCapture(rect) {
    const { x, y, width, height } = this.element.getBoundingClientRect();
    const part = [
      (rect.x - x) / width,
      (rect.y - y) / height,
      rect.width / width,
      rect.height / height,
    ];
    this.#capturedPart = new DOMRect(...part);
  }

  /** Where on the screen the pixels that were described lie now. */
  describedRect() {
    const part = this.#capturedPart;
    if (!part) return paintedRect(this.element);
    const { x, y, width, height } = this.element.getBoundingClientRect();
    return new DOMRect(
      x + part.x * width,
      y + part.y * height,
      part.width * width,
      part.height * height,
    );
  }

  /** @param {Overlay} overlay */
  placeChip(overlay) {
    this.chip.ariaBusy = String(this.progress === "new" || this.progress === "working");
    const box = this.isVisible ? this.element.getBoundingClientRect() : null;
    // A chip would hide much of a thumbnail, which a right-click still describes.
    this.chip.hidden = !box || Math.max(box.width, box.height) < 80;
    if (box) overlay.place(this.chip, box.left + 8, box.top + Math.min(8, box.height / 2 - 14));
  }

  /** @returns {CardState} */
  cardState() {
    const fallback = this.progress === "done" ? "" : "Looking at the picture…";
    return { description: this.description, status: this.status || fallback };
  }
}
