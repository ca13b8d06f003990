// One image's chip, and all that is known of the image.

/* exported Annotation */

// A chip would hide much of a thumbnail, which a right-click still describes.
const SMALLEST_WITH_CHIP = 80;
const CHIP_ROOM = 40;
const FIRST_RETAKE_MS = 500;

let annotationCount = 0;

class Annotation {
  id = annotationCount++;
  /** @type {Update | null} What the page says of it. Null from a change of image to the next scan. */
  fromPage = null;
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
  /** Whether it is on the screen, or less than a screen away. */
  isNear = false;
  /** @type {Sight | null} */
  sight = null;
  /** Whether depth full has been tried unasked. */
  wasDeepened = false;
  /** @type {{question: string, answer: string, note: string, isPending: boolean}[]} */
  answers = [];
  /** Changes when the element shows another image, or the page says something else of it. */
  source = "";
  /** @type {Omit<Pixels, "content"> | null} How the pixels that are described were taken. */
  taken = null;
  /** Settles when the description that the user last asked for has ended. */
  work = Promise.resolve();
  #cancelling = new AbortController();
  #readout;
  #retakes = 0;
  #retakeAt = 0;
  /** Where the part in sight begins, if something pinned or the screen's edge cuts it off. */
  #edges = [0, 0];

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

  /**
   * Drops all that came from the pixels, since it may now be false.
   * @param {Update | null} fromPage
   */
  startOver(fromPage) {
    this.restart();
    this.#readout.say("");
    const { description = null, view = null } = fromPage ?? {};
    Object.assign(this, { fromPage, description, view, progress: "new", depth: "facets" });
    Object.assign(this, { status: "", answers: [], taken: null, wasDeepened: false });
    if (!fromPage) this.source = "";
  }

  remove() {
    this.startOver(null);
    this.chip.remove();
  }

  /** Notes what can be seen of it, and has it described again if its pixels may be others now. */
  look() {
    this.sight = sightOf(this.element);
    const [box, part] = [this.element.getBoundingClientRect(), this.sight?.part];
    if (part) this.#edges = [part.x > box.x + 1 ? part.x : 0, part.y > box.y + 1 ? part.y : 0];
    if (this.sight && this.taken?.isOutdated(this.sight)) this.startOver(this.fromPage);
    const isInDoubt = this.progress === "done" && this.isDoubtful && !this.hasCard;
    if (!isInPlainView(this.sight)) this.hastenRetake();
    else if ((isInDoubt || this.progress === "out of view") && Date.now() >= this.#retakeAt) {
      this.#retakeAt = Date.now() + FIRST_RETAKE_MS * 2 ** this.#retakes++;
      this.progress = "new";
    }
  }

  /** Screenshots get ever rarer, until there is a reason to expect another picture. */
  hastenRetake() {
    this.#retakes = this.#retakeAt = 0;
  }

  /** Only another screenshot can tell whether a canvas was redrawn, or a blank was a cover. */
  get isDoubtful() {
    const isUnsure = this.description?.type === "blank" || this.element.matches("canvas");
    return isUnsure && Boolean(this.taken?.isScreenshot);
  }

  get hasCard() {
    return this.chip.ariaExpanded === "true";
  }

  /** @param {Settings["detail"]} detail */
  readOut(detail) {
    // Before the pixels it would only repeat the caption, which is read anyway.
    const line = this.description?.type && this.view?.[detail];
    // A screen reader skips an image without a name, and so would never scroll to it.
    const isAwaited = this.description && this.progress !== "done" && this.progress !== "failed";
    const isSkipped = !this.description?.alt && this.element.matches("img:not(a *, button *)");
    this.#readout.say(line || (isAwaited && isSkipped ? "Not described yet." : ""));
  }

  /** @returns {[number, number] | null} Where in the viewport its chip belongs, if it has one. */
  chipPoint() {
    if (!this.sight || this.sight.part.width < CHIP_ROOM) return null;
    const box = this.element.getBoundingClientRect();
    const [x, y] = [Math.max(box.x, this.#edges[0]), Math.max(box.y, this.#edges[1])];
    const isLeaving = y > box.y && box.bottom - y < CHIP_ROOM;
    if (isLeaving || Math.max(box.width, box.height) < SMALLEST_WITH_CHIP) return null;
    return [x + 8, y + Math.min(8, box.height / 2 - 14)];
  }

  get statusText() {
    if (this.status || this.progress === "done") return this.status;
    return this.description?.type ? "Looking closer…" : "Looking at the picture…";
  }
}
