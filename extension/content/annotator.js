// Keeps the page's annotations up to date: captions for all images first, then the pixels of
// those in view, and last their sentences.

/* exported Annotator */

const LEAST_RESCAN_DELAY_MS = 250;
// A page that keeps changing is scanned for at most a quarter of the time.
const REST_PER_SCAN = 3;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;
const BATCH_SIZE = 6;
const MOST_RETAKES = 3;

class Annotator {
  overlay = new Overlay();
  /** @type {Map<Element, Annotation>} In document order. */
  annotations = new Map();
  /** @type {Set<() => void>} Called when anything that is shown has changed. */
  listeners = new Set();
  coversWholePage = false;
  /** Whether images out of view are wanted too. */
  isListed = false;
  /** @type {Settings["detail"]} */
  detail = "brief";
  /** Whether images in view go on to depth full unasked. */
  wantsSentences = false;
  describer = new Describer(
    (annotation) => this.#noteChange(annotation),
    (error) => this.#retryLater(error),
  );

  #stopped = new AbortController();
  /** @type {Set<Element>} Images that the user asked about, which stay whatever their role. */
  #asked = new Set();
  #scanning = Promise.resolve();
  #isDescribing = false;
  #isDeepening = false;
  #isStale = false;
  #rescanDelay = LEAST_RESCAN_DELAY_MS;
  #retryDelay = FIRST_RETRY_MS;
  #timers = { rescan: 0, retry: 0, retake: 0 };
  #visibility = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const annotation = this.annotations.get(target);
      if (annotation) annotation.isVisible = isIntersecting;
    }
    this.#settle();
  });
  #watcher = new Watcher(
    {
      onNewPictures: () => this.#rescanSoon(),
      onOtherImage: (element) => this.#noteOtherImage(element),
      onMovement: () => this.#noteChange(),
      onSettled: () => this.#settle(),
    },
    this.signal,
  );

  /** @param {(annotation: Annotation) => void} onPress */
  constructor(onPress) {
    this.onPress = onPress;
  }

  get signal() {
    return this.#stopped.signal;
  }

  stop() {
    this.#stopped.abort();
    this.#visibility.disconnect();
    for (const timer of Object.values(this.#timers)) clearTimeout(timer);
    for (const annotation of this.annotations.values()) isolated(() => annotation.remove());
    this.annotations.clear();
    this.overlay.host.remove();
  }

  /** @param {boolean} isUrgent */
  async annotatePage(isUrgent) {
    const isCurrent = this.coversWholePage && !this.#isStale;
    this.coversWholePage = true;
    await (isCurrent ? this.#scanning : this.#scan(isUrgent));
  }

  /**
   * @param {(scan: Scan) => Element | undefined} choose
   * @param {Element | null} [frame] To be taken for a picture.
   */
  async annotateOne(choose, frame) {
    /** @type {Element | undefined} */
    let chosen;
    if (frame) this.#asked.add(frame);
    await this.#scan(true, (scan) => (chosen = choose(scan)) && this.#asked.add(chosen));
    return chosen && this.annotations.get(chosen);
  }

  async describeWanted() {
    if (this.#isDescribing) return;
    this.#isDescribing = true;
    try {
      for (let batch; (batch = this.#nextBatch()).length;)
        await this.describer.describeInTurn(batch);
    } finally {
      this.#isDescribing = false;
    }
    this.#deepenWanted();
    // A screenshot can fail by chance, and a page that stands still would give no other occasion.
    const missed = [...this.annotations.values()].filter(
      (a) => a.progress === "out of view" && a.isVisible && a.retakes < MOST_RETAKES,
    );
    if (!missed.length) return;
    this.#timers.retake ||= setTimeout(() => {
      this.#timers.retake = 0;
      for (const annotation of missed) annotation.retakes++;
      this.#settle();
    }, FIRST_RETRY_MS);
  }

  /** One image at a time, so that those which the reader has scrolled past are left out. */
  async #deepenWanted() {
    if (this.#isDeepening) return;
    this.#isDeepening = true;
    for (let next; (next = this.#nextToDeepen());)
      await this.describer.deepen(next).catch(() => "A click still asks for it.");
    this.#isDeepening = false;
  }

  #nextToDeepen() {
    if (!this.wantsSentences || this.#isDescribing || document.hidden) return undefined;
    return [...this.annotations.values()].find(
      (a) =>
        a.isVisible &&
        a.progress === "done" &&
        a.depth === "facets" &&
        !a.wasDeepened &&
        a.description?.type,
    );
  }

  #nextBatch() {
    const fresh = [...this.annotations.values()].filter(
      (a) => a.progress === "new" && a.source && a.description?.role === "content",
    );
    const visible = fresh.filter((annotation) => annotation.isVisible);
    return (visible.length || !this.isListed ? visible : fresh).slice(0, BATCH_SIZE);
  }

  /** @param {Annotation} [annotation] The one that has changed, if it is more than their places. */
  #noteChange(annotation) {
    isolated(() => annotation?.readOut(this.detail));
    if (annotation?.progress === "done") this.#retryDelay = FIRST_RETRY_MS;
    for (const listener of this.listeners) isolated(listener);
  }

  /** @param {Element} element */
  #noteOtherImage(element) {
    const annotation = this.annotations.get(element);
    if (!annotation) return;
    // Some frameworks set the same address again and again.
    const { url } = annotation.scan.snapshot.pictures[annotation.picture];
    const isSame =
      element instanceof HTMLImageElement &&
      element.complete &&
      element.currentSrc === url &&
      (element.srcset || element.src === url);
    if (!isSame) annotation.forget();
  }

  #settle() {
    for (const annotation of this.annotations.values()) isolated(() => this.#settleOne(annotation));
    this.describeWanted();
    this.#noteChange();
  }

  /** @param {Annotation} annotation */
  #settleOne(annotation) {
    const { element, isVisible, progress } = annotation;
    if (!element.isConnected) this.#remove(annotation);
    else if (isVisible || !annotation.chip.hidden) {
      const point = annotation.chipPoint();
      annotation.isCovered = !!point && !isUncoveredAt(element, point[0] + 16, point[1] + 14);
      if (progress === "out of view" && isInPlainView(element)) annotation.progress = "new";
    }
  }

  #rescanSoon() {
    this.#isStale = true;
    this.#timers.rescan ||= setTimeout(async () => {
      if (this.coversWholePage || this.annotations.size) await this.#scan(false).catch(() => {});
      this.#timers.rescan = 0;
      if (this.#isStale && this.coversWholePage && !this.#timers.retry) this.#rescanSoon();
    }, this.#rescanDelay);
  }

  /** @param {unknown} error */
  #retryLater(error) {
    if (!(error instanceof DaemonError) || !error.isPassing || this.signal.aborted) return;
    this.#timers.retry ||= setTimeout(() => {
      this.#timers.retry = 0;
      this.#retryDelay = Math.min(2 * this.#retryDelay, LAST_RETRY_MS);
      if (this.#isStale) this.#rescanSoon();
      for (const annotation of this.annotations.values()) {
        if (annotation.progress === "offline") annotation.progress = "new";
      }
      this.describeWanted();
      this.#noteChange();
    }, this.#retryDelay);
  }

  /**
   * @param {boolean} isUrgent
   * @param {(scan: Scan) => unknown} [onTaken]
   */
  #scan(isUrgent, onTaken) {
    const work = async () => {
      const start = performance.now();
      this.#isStale = false;
      const scan = await Scan.take(new Set([this.overlay.host]), this.#asked, this.signal);
      this.#rescanDelay = Math.max(
        REST_PER_SCAN * (performance.now() - start),
        LEAST_RESCAN_DELAY_MS,
      );
      onTaken?.(scan);
      this.#watcher.follow(scan);
      /** @type {Update[]} */
      const updates = [];
      const request = { body: { page: scan.name, depth: "captions" }, isUrgent };
      try {
        const take = (/** @type {Line} */ line) => "picture" in line && updates.push(line);
        if (scan.elements.length) await askDaemon(request, this.signal, take, scan);
      } catch (error) {
        this.#isStale ||= error instanceof DaemonError && error.isPassing;
        this.#retryLater(error);
        throw error;
      }
      await inSlices(this.#adopt(scan, updates), this.signal);
    };
    return (this.#scanning = this.#scanning.then(work, work));
  }

  /** @param {Scan} scan @param {Update[]} updates */
  *#adopt(scan, updates) {
    /** @type {Map<Element, Annotation>} */
    const wanted = new Map();
    for (const update of updates) {
      const element = scan.elements[update.picture];
      const isContent = this.coversWholePage && update.description.role === "content";
      if (!element.isConnected || !(isContent || this.#asked.has(element))) continue;
      isolated(() => wanted.set(element, this.#updated(scan, update)));
      yield;
    }
    for (const annotation of this.annotations.values()) {
      if (!wanted.has(annotation.element)) this.#remove(annotation);
    }
    this.annotations = wanted;
    this.#settle();
  }

  /** @param {Scan} scan @param {Update} update */
  #updated(scan, { picture, description, view }) {
    const element = scan.elements[picture];
    const { url, natural_size: size } = scan.snapshot.pictures[picture];
    const annotation = this.annotations.get(element) ?? this.#add(element, scan, picture);
    const source = JSON.stringify([url, Boolean(size), description.caption?.text]);
    if (source !== annotation.source) {
      annotation.forget();
      Object.assign(annotation, { source, description, view });
    }
    return Object.assign(annotation, { scan, picture });
  }

  /** @param {Element} element @param {Scan} scan @param {number} picture */
  #add(element, scan, picture) {
    const chip = this.overlay.addChip(element.getAttribute("alt"), () => this.onPress(annotation));
    const annotation = new Annotation(element, chip, scan, picture);
    this.annotations.set(element, annotation);
    this.#visibility.observe(element);
    return annotation;
  }

  /** @param {Annotation} annotation */
  #remove(annotation) {
    isolated(() => annotation.remove());
    this.#visibility.unobserve(annotation.element);
    this.annotations.delete(annotation.element);
    this.#asked.delete(annotation.element);
  }
}
