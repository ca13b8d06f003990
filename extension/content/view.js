// What the user sees of the annotations: the chips in their places, and one open card.

/* exported PageView */

class PageView {
  annotator = new Annotator((annotation) =>
    annotation === this.#card?.annotation ? this.#closeCard() : this.openCard(annotation, "facets"),
  );
  cardHost = new CardHost(this.annotator.overlay);
  /** @type {OpenCard | null} */
  #card = null;
  /** @type {Annotation | null} Where the next keyboard step starts from. */
  #current = null;
  /** @type {DOMRect | null} Of the latest right-click. */
  clickedPoint = null;
  #isDrawPending = false;

  constructor() {
    const { signal, overlay, listeners, schedule } = this.annotator;
    listeners.add(() => this.#drawSoon());
    signal.addEventListener("abort", () => this.#leaveCard());
    /** @type {<Type extends keyof WindowEventMap>(type: Type, act: (event: WindowEventMap[Type]) => void) => void} */
    const onUsers = (type, act) =>
      addEventListener(type, (e) => e.isTrusted && act(e), {
        capture: true,
        passive: true,
        signal,
      });
    onUsers("pointerdown", ({ target }) => target !== overlay.host && this.#closeCard());
    onUsers("keydown", ({ key }) => key === "Escape" && this.#leaveCard());
    onUsers("contextmenu", ({ x, y }) => (this.clickedPoint = new DOMRect(x, y, 1, 1)));
    onUsers("click", () => this.annotator.annotations.forEach((one) => one.hastenRetake()));

    const readSettings = async () => {
      const { detail, sentences } = await chrome.storage.local.get(["detail", "sentences"]);
      schedule.wantsSentences = sentences !== false;
      this.annotator.detail = detail === "detailed" ? detail : "brief";
      for (const one of this.annotator.annotations.values()) one.readOut(this.annotator.detail);
      schedule.run();
    };
    readSettings();
    chrome.storage.onChanged.addListener(readSettings);
    signal.addEventListener("abort", () => chrome.storage?.onChanged.removeListener(readSettings));
  }

  /**
   * @param {1 | -1} direction
   * @returns {string} What to tell the user, if there is no image to go to.
   */
  step(direction) {
    const all = this.annotator.shown();
    const inOrder = direction > 0 ? all : all.toReversed();
    const boxOf = (/** @type {Annotation} */ { element }) => element.getBoundingClientRect();
    const isBelowTop = (/** @type {Annotation} */ one) => boxOf(one).bottom > 0;
    const isAboveBottom = (/** @type {Annotation} */ one) => boxOf(one).top < innerHeight;
    const start = inOrder.findIndex(
      (a) => a === this.#current && isBelowTop(a) && isAboveBottom(a),
    );
    // Without a current image, it starts from where the reader has scrolled to.
    const isAhead = direction > 0 ? isBelowTop : isAboveBottom;
    const next = start < 0 ? inOrder.find(isAhead) : inOrder[start + 1];
    if (!next) return "No more pictures in that direction.";
    this.goTo(next, `Image ${all.indexOf(next) + 1} of ${all.length}.`);
    return "";
  }

  /** @param {Annotation} annotation @param {string} [position] */
  goTo(annotation, position) {
    annotation.element.scrollIntoView({ block: "center", behavior: "instant" });
    this.openCard(annotation, "full", position);
  }

  get hasCard() {
    return this.#card !== null;
  }

  /**
   * @param {Annotation} annotation
   * @param {Annotation["depth"]} depth
   * @param {string} [position]
   */
  openCard(annotation, depth, position = "") {
    // The chips are at the page's end, so only one who has tabbed to a chip wants to return to it.
    const opener = annotation.chip.matches(":focus-visible") ? annotation.chip : annotation.element;
    this.#closeCard();
    const handle = (/** @type {CardEvent} */ event) => this.#handle(event);
    const { overlay, describer } = this.annotator;
    overlay.raise([annotation.element]);
    const frame = GuestCard.isNeeded ? new GuestCard(handle) : new CardFrame(overlay, handle);
    const keepButton = new KeepButton(
      annotation,
      describer,
      () => this.#card && this.#drawCard(this.#card),
    );
    this.#card = {
      annotation,
      frame,
      keepButton,
      depth,
      position,
      opener,
      lit: null,
      quote: null,
    };
    this.#current = annotation;
    annotation.chip.ariaExpanded = "true";
    const isUnderWay = annotation.progress === "done" || annotation.progress === "working";
    // Keep needs the very pixels that were described.
    const lacksPixels = annotation.description?.type && !describer.pixelsDescribed(annotation);
    const isDeeper = depth === "full" && annotation.depth !== "full";
    if (!isUnderWay || lacksPixels || isDeeper || annotation.isDoubtful) this.#describe(this.#card);
    this.#drawSoon();
  }

  /** @param {OpenCard} card */
  #describe({ annotation, depth }) {
    this.annotator.describer.describeNow(annotation, annotation.depth === "full" ? "full" : depth);
  }

  /** @param {CardEvent} event */
  #handle(event) {
    const card = this.#card;
    if (!card) return;
    const { annotation } = card;
    if ("highlight" in event) card.lit = event.highlight;
    else if ("quote" in event) card.quote = findQuote(annotation.element, event.quote);
    else if ("ask" in event)
      this.annotator.describer.ask(annotation, event.ask, this.annotator.signal);
    else if ("action" in event) {
      if (event.action === "allow") chrome.runtime.sendMessage({ openOptions: true });
      else if (event.action === "keep") card.keepButton.keep();
      else if (event.action === "closer") {
        card.depth = "full";
        this.#describe(card);
      } else this.#leaveCard();
    }
    this.#drawSoon();
  }

  /** Closes it so that the reader goes on from the image. */
  #leaveCard() {
    if (this.#card) giveFocus(this.#card.opener);
    this.#closeCard();
  }

  #closeCard() {
    this.cardHost.close();
    if (!this.#card) return;
    this.#card.frame.remove();
    this.#card.keepButton.close();
    this.#card.annotation.chip.ariaExpanded = "false";
    this.#card = null;
    this.annotator.overlay.drawOutlines([], false);
    this.annotator.overlay.drawMarks([]);
  }

  #drawSoon() {
    if (this.#isDrawPending) return;
    this.#isDrawPending = true;
    requestAnimationFrame(() => {
      this.#isDrawPending = false;
      if (this.annotator.signal.aborted) return;
      const { overlay, annotations } = this.annotator;
      // All reading comes before any writing, so that the page is laid out only once.
      const shown = [...annotations.values()].filter((a) => a.sight || !a.chip.hidden);
      const points = shown.map((annotation) => isolated(() => annotation.chipPoint()) ?? null);
      overlay.noteScroll();
      for (const [n, { chip, progress }] of shown.entries()) {
        overlay.placeChip(chip, points[n], progress === "new" || progress === "working");
      }
      if (this.#card) this.#drawCard(this.#card);
    });
  }

  /** @param {OpenCard} card */
  #drawCard(card) {
    const { annotation, frame, keepButton, lit, quote, position } = card;
    const { overlay, annotations, detail } = this.annotator;
    if (annotations.get(annotation.element) !== annotation) return this.#closeCard();
    // The element shows another image now, or the daemon is back.
    if (annotation.progress === "new" && annotation.source) this.#describe(card);
    keepButton.follow();
    const { description, view, progress, isDownloading, depth, answers } = annotation;
    const box = annotation.element.getBoundingClientRect();
    frame.show({
      description,
      view,
      status: annotation.statusText,
      isDownloading,
      progress,
      depth,
      answers,
      kept: keepButton.kept,
      position,
      detail,
    });
    frame.placeBy(box);
    overlay.drawMarks(quote ? [...quote.getClientRects()] : []);
    overlay.drawOutlines(description ? shapesOf(description, lit) : [], Boolean(lit));
    overlay.placeOutlines(box, annotation.taken?.place() ?? box);
  }
}

/** @param {Element} element Made focusable, for as long as it has the focus. */
function giveFocus(element) {
  if (!(element instanceof HTMLElement || element instanceof SVGElement)) return;
  if (element.tabIndex < 0 && !element.hasAttribute("tabindex")) {
    element.tabIndex = -1;
    element.addEventListener("blur", () => element.removeAttribute("tabindex"), { once: true });
  }
  element.focus({ preventScroll: true });
}

/**
 * @param {Description} description
 * @param {LitParts | null} lit
 * @returns {Ring[][]} All the labelled regions, or those that are lit.
 */
function shapesOf({ regions, objects }, lit) {
  if (!lit) return regions.filter(({ label }) => label).map(({ outline }) => outline);
  /** @type {Ring[][]} */
  const boxes = lit.objects.map((n) => {
    const [x, y, width, height] = objects[n]?.box ?? [0, 0, 0, 0];
    return [
      [
        [x, y],
        [x + width, y],
        [x + width, y + height],
        [x, y + height],
      ],
    ];
  });
  return boxes.length ? boxes : lit.regions.map((n) => regions[n]?.outline ?? []);
}
