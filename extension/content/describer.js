// Getting an image's pixels, and having the daemon describe them.

/* exported Describer */

const STATUS_WITHOUT_PIXELS = {
  "out of view": "Its pixels can only be read while the whole picture is in plain view.",
  forbidden:
    "The browser keeps its pixels from Cutline. Right-click it, or allow access to all sites.",
};
const NO_ANSWER = "No answer:";
const LOADING_MS = 3000;
const MOST_PIXELS_HELD = 24;
/** @type {Pixels} Asks for what the words alone can tell. */
const NO_PIXELS = { content: "", place: () => new DOMRect(), isOutdated: () => false };

class Describer {
  #onChange;
  #onError;
  /** @type {Map<Annotation, Pixels>} What the latest descriptions were made from. */
  #described = new Map();
  /** @type {Annotation | null} The last that the user asked about. */
  #latest = null;

  /**
   * @param {(annotation: Annotation) => void} onChange
   * @param {(error: unknown) => void} onError
   */
  constructor(onChange, onError) {
    this.#onChange = onChange;
    this.#onError = onError;
  }

  /** @param {Annotation[]} batch Those that need a screenshot share one. */
  async describeInTurn(batch) {
    const signals = new Map(batch.map((annotation) => [annotation, this.#begin(annotation)]));
    const signalOf = (/** @type {Annotation} */ one) => signals.get(one) ?? AbortSignal.abort();
    /** @type {(annotation: Annotation, pixels: Pixels | Obstacle) => Promise<void>} */
    const describe = (annotation, pixels) =>
      this.#describe(annotation, pixels, signalOf(annotation), false);
    const [jobs, unread] = [[Promise.resolve()], /** @type {Annotation[]} */ ([])];
    for (const annotation of batch) {
      try {
        const pixels = await pixelsOfElement(annotation);
        if (pixels) jobs.push(describe(annotation, pixels));
        else unread.push(annotation);
      } catch (error) {
        this.#fail(annotation, error, signalOf(annotation));
      }
      await new Promise((resolve) => setTimeout(resolve)); // One image a task.
    }
    const captured = await capturePixels(unread.map(({ element }) => element));
    await Promise.all([...jobs, ...unread.map((one, n) => describe(one, captured[n]))]);
  }

  /**
   * Ahead of all others, wherever in the page it is.
   * @param {Annotation} annotation
   * @param {Annotation["depth"]} depth
   */
  describeNow(annotation, depth) {
    if (this.#latest && this.#latest !== annotation) this.#passOver(this.#latest);
    const signal = this.#begin(annotation);
    annotation.depth = depth;
    annotation.work = this.#pixelsNow(annotation).then(
      (pixels) => this.#describe(annotation, pixels, signal, true),
      (error) => this.#fail(annotation, error, signal),
    );
    return annotation.work;
  }

  /**
   * Goes on to depth full in silence. Whatever goes wrong, the lighter description stays.
   * @param {Annotation} annotation
   */
  async deepen(annotation) {
    annotation.wasDeepened = true;
    const signal = annotation.restart();
    const pixels = this.pixelsDescribed(annotation) ?? (await pixelsOfElement(annotation));
    if (!pixels) return;
    const { scan, picture } = annotation;
    const images = { [picture]: pixels.content };
    const body = { depth: "full", images, only: [picture], if_installed: true };
    await askAboutPage(scan, { body, isUrgent: false }, signal, (line) => {
      if (!("picture" in line) || !line.final || line.description.problem) return;
      if (signal.aborted || !line.description.type) return;
      this.#hold(annotation, pixels);
      const { description, view } = line;
      this.#onChange(Object.assign(annotation, { description, view, depth: "full" }));
    });
  }

  /** @param {Annotation} annotation */
  pixelsDescribed(annotation) {
    return annotation.description?.type ? this.#described.get(annotation) : undefined;
  }

  /** @param {Annotation} annotation @param {string} question @param {AbortSignal} signal */
  async ask(annotation, question, signal) {
    const entry = { question, answer: "", note: "", isPending: true };
    /** @param {string} answer */
    const show = (answer, isPending = false, note = "") => {
      Object.assign(entry, { answer, note, isPending });
      this.#onChange(annotation);
    };
    annotation.answers.push(entry);
    show("…", true);
    const pixels = await this.#pixelsNow(annotation);
    if (typeof pixels === "string") return show(STATUS_WITHOUT_PIXELS[pixels], false, NO_ANSWER);
    const { alt, caption } = annotation.description ?? {};
    const body = {
      image: pixels.content,
      question,
      written: [...new Set([caption?.text, alt].filter(Boolean))].join(" "),
      stream: true,
    };
    await askDaemon({ route: "ask", body, isUrgent: true }, signal, (line) => {
      if ("waiting" in line) show(`${line.waiting}…`, true);
      if ("answer" in line) show(line.answer, !line.final, line.note);
    }).catch((error) => show(messageOf(error), false, NO_ANSWER));
  }

  /** @param {Annotation} annotation The user has moved on, and should not wait for its sentence. */
  #passOver(annotation) {
    const { progress, description } = annotation;
    if (progress !== "working" || description?.sentence) return;
    annotation.restart();
    const lighter = { progress: description?.type ? "done" : "new", depth: "facets", status: "" };
    this.#onChange(Object.assign(annotation, lighter));
  }

  /** @param {Annotation} annotation */
  #begin(annotation) {
    Object.assign(annotation, { progress: "working", status: "", isDownloading: false });
    this.#onChange(annotation);
    return annotation.restart();
  }

  /**
   * The same bytes as the last time, so that the daemon knows the image again.
   * @param {Annotation} annotation
   * @returns {Promise<Pixels | Obstacle>}
   */
  async #pixelsNow(annotation) {
    const { element } = annotation;
    const isStill = element instanceof HTMLImageElement || annotation.answers.length > 0;
    const described = this.pixelsDescribed(annotation);
    if (isStill && described && this.#latest === annotation && !annotation.isDoubtful)
      return described;
    this.#latest = annotation;
    const take = async () => {
      if (element instanceof HTMLImageElement && !element.complete) {
        const timeout = new Promise((resolve) => setTimeout(resolve, LOADING_MS));
        await Promise.race([element.decode().catch(() => "It is reported as missing."), timeout]);
      }
      return (await pixelsOfElement(annotation)) ?? (await capturePixels([element]))[0];
    };
    const isLazy = element instanceof HTMLImageElement && !element.complete;
    let pixels = isLazy ? "out of view" : await take();
    if (pixels === "out of view") pixels = await whileInView(element, take);
    return /** @type {Pixels | Obstacle} */ (pixels);
  }

  /**
   * @param {Annotation} annotation
   * @param {Pixels | Obstacle} pixels
   * @param {AbortSignal} signal
   * @param {boolean} isUrgent
   */
  async #describe(annotation, pixels, signal, isUrgent) {
    /** @param {Partial<Annotation>} changes */
    const change = (changes) =>
      signal.aborted || this.#onChange(Object.assign(annotation, changes));
    if (typeof pixels === "string") {
      return void change({ progress: pixels, status: STATUS_WITHOUT_PIXELS[pixels] });
    }
    const { scan, picture, depth } = annotation;
    const images = { [picture]: pixels.content };
    const body = { depth, images, only: [picture], asked: isUrgent ? picture : null };
    try {
      await askAboutPage(scan, { body, isUrgent }, signal, (line) => {
        if ("waiting" in line)
          change({ status: `${line.waiting}…`, isDownloading: line.downloading });
        // The opening line has only the caption, which is no reason to drop what is known.
        else if ("picture" in line && (line.final || line.description.type)) {
          this.#hold(annotation, pixels);
          const { place, isOutdated, isScreenshot } = pixels;
          const taken = { place, isOutdated, isScreenshot };
          change({ description: line.description, view: line.view, taken, status: "" });
        }
      });
      change({ progress: "done", status: "" });
    } catch (error) {
      this.#fail(annotation, error, signal);
    }
  }

  /** @param {Annotation} annotation @param {Pixels} pixels */
  #hold(annotation, pixels) {
    this.#described.delete(annotation);
    this.#described.set(annotation, pixels);
    for (const held of this.#described.keys()) {
      const isSpare = this.#described.size > MOST_PIXELS_HELD && !held.hasCard;
      if (isSpare || !held.element.isConnected) this.#described.delete(held);
    }
  }

  /** @param {Annotation} annotation @param {unknown} error @param {AbortSignal} signal */
  #fail(annotation, error, signal) {
    if (signal.aborted) return;
    const isPassing = error instanceof DaemonError && error.isPassing;
    annotation.progress = isPassing ? "offline" : "failed";
    annotation.status = messageOf(error);
    this.#onChange(annotation);
    this.#onError(error);
  }
}

/** @param {Annotation} annotation */
async function pixelsOfElement({ element, scan, picture }) {
  const isMissing = element instanceof HTMLImageElement && !element.naturalWidth;
  if (isMissing || element instanceof HTMLAudioElement) return NO_PIXELS;
  return readPixels(element, scan.snapshot.pictures[picture]);
}
