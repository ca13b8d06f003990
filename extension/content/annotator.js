// Keeps the page's annotations up to date, as its pictures and their captions come, change and go.

/* exported Annotator */

const LEAST_RESCAN_DELAY_MS = 250;
// A page that keeps changing is scanned for at most a quarter of the time.
const REST_PER_SCAN = 3;
// A clock beside a picture changes words for ever, and no caption.
const DELAYS_AFTER_IDLE_SCAN = 8;
const FIRST_RETRY_MS = 1000;
const LAST_RETRY_MS = 15_000;

class Annotator {
  overlay = new Overlay();
  /** @type {Map<Element, Annotation>} In document order. */
  annotations = new Map();
  /** @type {Set<() => void>} Called when anything that is shown has changed. */
  listeners = new Set();
  coversWholePage = false;
  /** Why the annotations may be fewer than the pictures. */
  status = "Looking for pictures…";
  /** @type {Settings["detail"]} */
  detail = "brief";
  describer = new Describer(
    (annotation) => this.#noteChange(annotation),
    (error) => this.#retryLater(error),
  );
  schedule = new Schedule(this.describer, () => [...this.annotations.values()]);

  #stopped = new AbortController();
  /** @type {Set<Element>} Images that the user asked about, which stay whatever their role. */
  #asked = new Set();
  #scanning = Promise.resolve();
  #isStale = false;
  #isRewritten = false;
  #rereadAt = 0;
  #isSettling = false;
  #rescanDelay = LEAST_RESCAN_DELAY_MS;
  #retryDelay = FIRST_RETRY_MS;
  #timers = { rescan: 0, retry: 0 };
  // A screen reader scrolls to an image only as it speaks it, which is too late to begin.
  #nearness = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const annotation = this.annotations.get(target);
        if (annotation) annotation.isNear = isIntersecting;
      }
      this.#settle();
    },
    { rootMargin: "100% 0px" },
  );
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
    this.#nearness.disconnect();
    for (const timer of Object.values(this.#timers)) clearTimeout(timer);
    for (const annotation of this.annotations.values()) isolated(() => annotation.remove());
    this.annotations.clear();
  }

  /** Those that the keys and the panel go through. */
  shown() {
    return shownAmong([...this.annotations.values()]);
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
    if (!isSame) annotation.startOver(null);
  }

  async #settle() {
    if (this.#isSettling || this.signal.aborted) return;
    this.#isSettling = true;
    await inSlices(this.#lookAround(), this.signal).catch(() => "It was turned off.");
    this.#isSettling = false;
    if (this.signal.aborted) return;
    if (this.annotations.size) this.overlay.raise([...this.annotations.keys()]);
    this.#isRewritten ||= this.#watcher.hasRewritesNear([...this.annotations.keys()]);
    if (this.#isRewritten && Date.now() >= this.#rereadAt) this.#rescanSoon();
    this.schedule.run();
    this.#noteChange();
  }

  *#lookAround() {
    for (const annotation of this.annotations.values()) {
      if (!annotation.element.isConnected) this.#remove(annotation);
      else if (annotation.isNear || annotation.sight) yield isolated(() => annotation.look());
    }
  }

  #rescanSoon() {
    this.#isStale = true;
    this.#timers.rescan ||= setTimeout(async () => {
      const isWanted = this.coversWholePage || this.annotations.size;
      if (isWanted) await this.#scan(false).catch(() => {});
      this.#timers.rescan = 0;
      if (this.#isStale && isWanted && !this.#timers.retry) this.#rescanSoon();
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
      this.#settle();
    }, this.#retryDelay);
  }

  /**
   * @param {boolean} isUrgent
   * @param {(scan: Scan) => unknown} [onTaken]
   */
  #scan(isUrgent, onTaken) {
    const work = async () => {
      const start = performance.now();
      this.#isStale = this.#isRewritten = false;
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
        this.status = messageOf(error);
        this.#noteChange();
        throw error;
      }
      this.status = "";
      this.#rereadAt = Date.now() + DELAYS_AFTER_IDLE_SCAN * this.#rescanDelay;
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
  #updated(scan, update) {
    const { picture, description } = update;
    const element = scan.elements[picture];
    const { url, natural_size: size } = scan.snapshot.pictures[picture];
    const annotation = this.annotations.get(element) ?? this.#add(element, scan, picture);
    const { alt, caption, mentions } = description;
    const words = [alt, caption?.text, caption?.credit, mentions.map(({ text }) => text)];
    const source = JSON.stringify([url, Boolean(size), words]);
    Object.assign(annotation, { scan, picture });
    if (source !== annotation.source) {
      this.#rereadAt = 0;
      annotation.source = source;
      annotation.startOver(update);
      annotation.readOut(this.detail);
    }
    return annotation;
  }

  /** @param {Element} element @param {Scan} scan @param {number} picture */
  #add(element, scan, picture) {
    const chip = this.overlay.addChip(element.getAttribute("alt"), () => this.onPress(annotation));
    const annotation = new Annotation(element, chip, scan, picture);
    this.annotations.set(element, annotation);
    this.#nearness.observe(element);
    return annotation;
  }

  /** @param {Annotation} annotation */
  #remove(annotation) {
    isolated(() => annotation.remove());
    this.#nearness.unobserve(annotation.element);
    this.annotations.delete(annotation.element);
    this.#asked.delete(annotation.element);
  }
}
