// Keeps the page's annotations up to date: captions for all images first, then the pixels of
// those in view.

/* exported Annotator */

const RESCAN_DELAY_MS = 500;
const BATCH_SIZE = 4;
const OUT_OF_VIEW = "Its pixels can only be read while the whole picture is in plain view.";

class Annotator {
  overlay = new Overlay();
  /** @type {Map<Element, Annotation>} */
  annotations = new Map();
  /** Called when anything that is shown has changed. */
  onChange = () => {};
  /** @type {(annotation: Annotation) => void} */
  onChipPress = () => {};

  #stopped = new AbortController();
  #wholePage = false;
  /** @type {Set<Element>} Images that the user asked about, which stay whatever their role. */
  #asked = new Set();
  /** @type {Collected["snapshot"] | null} */
  #snapshot = null;
  #scanning = Promise.resolve();
  #isDescribing = false;
  #rescanTimer = 0;
  #visibility = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) {
      const annotation = this.annotations.get(target);
      if (annotation) annotation.isVisible = isIntersecting;
    }
    this.#describeVisible();
    this.onChange();
  });
  #mutations = new MutationObserver((records) => {
    const brings = (/** @type {Node} */ node) =>
      node instanceof Element && (node.matches("img") || node.querySelector("img"));
    if (records.some((record) => [...record.addedNodes].some(brings))) this.#rescanSoon();
  });

  constructor() {
    const options = { capture: true, signal: this.signal };
    document.addEventListener(
      "load",
      ({ target }) => target instanceof HTMLImageElement && this.#noteLoad(target),
      options,
    );
    document.addEventListener("scrollend", () => this.#retryOutOfView(), options);
  }

  get signal() {
    return this.#stopped.signal;
  }

  get coversWholePage() {
    return this.#wholePage;
  }

  stop() {
    this.#stopped.abort();
    this.#visibility.disconnect();
    this.#mutations.disconnect();
    clearTimeout(this.#rescanTimer);
    this.overlay.host.remove();
  }

  async annotatePage() {
    this.#wholePage = true;
    await this.#scan().catch((error) => {
      this.#wholePage = false; // So that the next press tries again.
      throw error;
    });
    this.#mutations.observe(document, { childList: true, subtree: true });
    if (window !== top) return;
    const frames = [...document.querySelectorAll("iframe")].filter(
      (frame) => frame.offsetHeight > 100,
    );
    const foreign = frames.filter((frame) => !frame.contentDocument).length;
    if (foreign)
      this.overlay.notify(`Frames from other sites are not annotated (${foreign} here).`);
    else if (!this.annotations.size && !frames.length)
      this.overlay.notify("No pictures to describe here, so far.");
  }

  /**
   * @param {(collected: Collected) => Element | undefined} choose
   * @returns {Promise<Annotation | undefined>}
   */
  async annotateOne(choose) {
    /** @type {Element | undefined} */
    let chosen;
    await this.#scan((collected) => {
      chosen = choose(collected);
      if (chosen) this.#asked.add(chosen);
    });
    return chosen && this.annotations.get(chosen);
  }

  /** @param {Annotation} annotation Is described ahead of all others. */
  async describeNow(annotation) {
    if (annotation.progress === "working" || annotation.progress === "done") return;
    const { element } = annotation;
    annotation.progress = "working";
    if (!(await readPixels(element)) && !isInPlainView(element, this.overlay.host)) {
      element.scrollIntoView({ block: "nearest", behavior: "instant" });
    }
    await this.#describe([annotation], annotation.picture);
  }

  /** @param {HTMLImageElement} image */
  #noteLoad(image) {
    if (this.#wholePage || this.#asked.has(image)) this.#rescanSoon();
  }

  #rescanSoon() {
    this.#rescanTimer ||= setTimeout(async () => {
      await this.#scan().catch((error) => this.#report(error));
      this.#rescanTimer = 0;
    }, RESCAN_DELAY_MS);
  }

  /** @param {(collected: Collected) => void} [onCollected] */
  #scan(onCollected) {
    const scan = async () => {
      const collected = await collectInSlices(new Set([this.overlay.host]), this.signal);
      onCollected?.(collected);
      /** @type {Map<Element, Update>} */
      const wanted = new Map();
      const take = (/** @type {Update} */ update) => {
        const element = collected.elements[update.picture];
        const isContent = this.#wholePage && update.description.role === "content";
        if (isContent || this.#asked.has(element)) wanted.set(element, update);
      };
      await askDaemon(
        { snapshot: collected.snapshot, depth: "captions" },
        this.signal,
        take,
        () => {},
      );
      this.#adopt(collected.snapshot, wanted);
    };
    return (this.#scanning = this.#scanning.then(scan, scan));
  }

  /**
   * @param {Collected["snapshot"]} snapshot
   * @param {Map<Element, Update>} wanted
   */
  #adopt(snapshot, wanted) {
    /** @param {Update} update */
    const sourceOf = ({ picture, description }) => {
      const { url, natural_size: size } = snapshot.pictures[picture];
      return JSON.stringify([url, Boolean(size), description.caption?.text]);
    };
    this.#snapshot = snapshot;
    this.overlay.raise();
    for (const [element, annotation] of this.annotations) {
      const update = wanted.get(element);
      if (update && sourceOf(update) === annotation.source) continue;
      annotation.chip.remove();
      this.#visibility.unobserve(element);
      this.annotations.delete(element);
    }
    for (const [element, update] of wanted) {
      const annotation = this.annotations.get(element) ?? this.#add(element, sourceOf(update));
      annotation.picture = update.picture;
      annotation.description ??= update.description;
    }
    this.onChange();
  }

  /** @type {(element: Element, source: string) => Annotation} */
  #add(element, source) {
    const chip = this.overlay.addChip(() => this.onChipPress(annotation));
    const annotation = new Annotation(element, source, chip);
    this.annotations.set(element, annotation);
    this.#visibility.observe(element);
    return annotation;
  }

  #retryOutOfView() {
    for (const annotation of this.annotations.values()) {
      if (annotation.progress === "out of view") annotation.progress = "new";
    }
    this.#describeVisible();
  }

  async #describeVisible() {
    if (this.#isDescribing) return;
    this.#isDescribing = true;
    const next = () =>
      [...this.annotations.values()].filter((a) => a.isVisible && a.progress === "new");
    for (let batch; !this.signal.aborted && (batch = next()).length;) {
      await this.#describe(batch.slice(0, BATCH_SIZE), null);
    }
    this.#isDescribing = false;
  }

  /**
   * @param {Annotation[]} batch
   * @param {number | null} asked
   */
  async #describe(batch, asked) {
    const snapshot = this.#snapshot;
    const byPicture = new Map(batch.map((annotation) => [annotation.picture, annotation]));
    /** @type {(changes: Partial<Annotation>) => void} */
    const setUnfinished = (changes) => {
      for (const annotation of batch)
        if (annotation.progress !== "done") Object.assign(annotation, changes);
      this.onChange();
    };
    setUnfinished({ progress: "working", status: "" });
    try {
      const images = await pixelsOf(byPicture, this.overlay);
      const request = { snapshot, images, asked, only: Object.keys(images).map(Number) };
      const take = (/** @type {Update} */ { picture, description, final }) => {
        Object.assign(
          byPicture.get(picture) ?? {},
          { description },
          final && { progress: "done", status: "" },
        );
        this.onChange();
      };
      if (request.only.length)
        await askDaemon(request, this.signal, take, (status) => setUnfinished({ status }));
      setUnfinished({ progress: "out of view", status: OUT_OF_VIEW });
    } catch (error) {
      setUnfinished({ progress: "failed", status: this.#report(error) });
    }
  }

  /** @param {unknown} error */
  #report(error) {
    const message = error instanceof Error ? error.message : String(error);
    if (!this.signal.aborted) this.overlay.notify(message);
    return message;
  }
}

/**
 * Takes the snapshot a few milliseconds at a time, so that the page stays responsive.
 * @param {Set<Element>} ignored
 * @param {AbortSignal} signal
 */
async function collectInSlices(ignored, signal) {
  const steps = collectSnapshot(ignored);
  for (let deadline = performance.now() + 20; ;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (performance.now() > deadline) {
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
      deadline = performance.now() + 20;
    }
  }
}

/**
 * @param {Map<number, Annotation>} byPicture
 * @param {Overlay} overlay
 * @returns {Promise<Record<number, string>>} The pixels of those that can be had now.
 */
async function pixelsOf(byPicture, overlay) {
  /** @type {Record<number, string>} */
  const images = {};
  /** @type {[number, Annotation][]} */
  const onScreen = [];
  for (const [picture, annotation] of byPicture) {
    const { element } = annotation;
    const isMissing = element instanceof HTMLImageElement && !element.naturalWidth;
    // An empty string asks for what the words alone can tell.
    const pixels =
      isMissing || element instanceof HTMLAudioElement ? "" : await readPixels(element);
    if (pixels !== null) images[picture] = pixels;
    else if (isInPlainView(element, overlay.host)) onScreen.push([picture, annotation]);
  }
  if (!onScreen.length) return images;
  const captures = await overlay.whileInvisible(() =>
    capturePixels(onScreen.map(([, a]) => a.element)),
  );
  for (const [n, [picture, annotation]] of onScreen.entries()) {
    const capture = captures[n];
    if (!capture?.pixels) continue;
    images[picture] = capture.pixels;
    annotation.noteCapture(capture.rect);
  }
  return images;
}
