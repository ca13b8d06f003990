// Getting an image's pixels, and having the daemon describe them.

/* exported Looker */

const STATUS_WITHOUT_PIXELS = {
  "out of view": "Its pixels can only be read while the whole picture is in plain view.",
  forbidden:
    "The browser keeps its pixels from Cutline. Right-click it, or allow access to all sites.",
};
const LOADING_MS = 3000;
/** @type {Pixels} Asks for what the words alone can tell. */
const NO_PIXELS = { content: "", place: () => new DOMRect() };

class Looker {
  #onChange;
  #onError;
  /** @type {{annotation: Annotation, source: string, pixels: Pixels} | null} */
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
    /** @type {(annotation: Annotation, pixels: Pixels | Obstacle) => Promise<void>} */
    const describe = (annotation, pixels) =>
      this.#describe(annotation, pixels, signals.get(annotation) ?? AbortSignal.abort(), false);
    const [jobs, unread] = [[Promise.resolve()], /** @type {Annotation[]} */ ([])];
    for (const annotation of batch) {
      const pixels = await pixelsOfElement(annotation);
      if (pixels) jobs.push(describe(annotation, pixels));
      else unread.push(annotation);
      await new Promise((resolve) => setTimeout(resolve)); // One image a task.
    }
    const captured = await pixelsOnScreen(unread.map(({ element }) => element));
    await Promise.all([...jobs, ...unread.map((one, n) => describe(one, captured[n]))]);
  }

  /**
   * Ahead of all others, wherever in the page it is.
   * @param {Annotation} annotation
   * @param {Annotation["depth"]} depth
   * @param {boolean} [keep]
   */
  async describeNow(annotation, depth, keep) {
    const signal = this.#begin(annotation);
    annotation.depth = depth;
    await this.#describe(annotation, await this.#pixelsNow(annotation), signal, true, keep);
  }

  /** @param {Annotation} annotation @param {string} question @param {AbortSignal} signal */
  async ask(annotation, question, signal) {
    const entry = { question, answer: "…" };
    /** @param {string} answer */
    const show = (answer) => {
      entry.answer = answer;
      this.#onChange(annotation);
    };
    annotation.answers.push(entry);
    show("…");
    const pixels = await this.#pixelsNow(annotation);
    if (typeof pixels === "string") return show(STATUS_WITHOUT_PIXELS[pixels]);
    const { alt, caption } = annotation.description ?? {};
    const body = {
      image: pixels.content,
      question,
      written: `${alt ?? ""} ${caption?.text ?? ""}`,
    };
    await askDaemon({ route: "ask", body, isUrgent: true }, signal, (line) => {
      if ("waiting" in line) show(`${line.waiting}…`);
      if ("answer" in line) show(line.answer);
    }).catch((error) => show(messageOf(error)));
  }

  /** @param {Annotation} annotation */
  #begin(annotation) {
    Object.assign(annotation, { progress: "working", status: "" });
    this.#onChange(annotation);
    return annotation.restart();
  }

  /**
   * The same bytes as the last time, so that the daemon knows the image again.
   * @param {Annotation} annotation
   * @returns {Promise<Pixels | Obstacle>}
   */
  async #pixelsNow(annotation) {
    const { element, source } = annotation;
    const isStill = element instanceof HTMLImageElement || annotation.answers.length > 0;
    if (isStill && this.#latest?.annotation === annotation && this.#latest.source === source) {
      return this.#latest.pixels;
    }
    const take = async () => {
      if (element instanceof HTMLImageElement && !element.complete) {
        const timeout = new Promise((resolve) => setTimeout(resolve, LOADING_MS));
        await Promise.race([element.decode().catch(() => "It is reported as missing."), timeout]);
      }
      return (await pixelsOfElement(annotation)) ?? (await pixelsOnScreen([element]))[0];
    };
    const isLazy = element instanceof HTMLImageElement && !element.complete;
    let pixels = isLazy ? "out of view" : await take();
    if (pixels === "out of view") pixels = await whileInView(element, take);
    if (typeof pixels !== "string" && pixels.content) this.#latest = { annotation, source, pixels };
    return /** @type {Pixels | Obstacle} */ (pixels);
  }

  /**
   * @param {Annotation} annotation
   * @param {Pixels | Obstacle} pixels
   * @param {AbortSignal} signal
   * @param {boolean} isUrgent
   * @param {boolean} [keep]
   */
  async #describe(annotation, pixels, signal, isUrgent, keep) {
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
      await askAboutPage(scan, { body, isUrgent, keep }, signal, (line) => {
        if ("waiting" in line) change({ status: `${line.waiting}…` });
        else if ("kept" in line) change({ isKept: true });
        // The opening line has only the caption, which is no reason to drop what is known.
        else if ("picture" in line && (line.final || line.description.type)) {
          change({ description: line.description, place: pixels.place, status: "" });
        }
      });
      change({ progress: "done", status: "" });
    } catch (error) {
      if (signal.aborted) return;
      const isPassing = error instanceof DaemonError && error.isPassing;
      change({ progress: isPassing ? "offline" : "failed", status: messageOf(error) });
      this.#onError(error);
    }
  }
}

/** @param {Annotation} annotation */
async function pixelsOfElement({ element, scan, picture }) {
  const isMissing = element instanceof HTMLImageElement && !element.naturalWidth;
  if (isMissing || element instanceof HTMLAudioElement) return NO_PIXELS;
  return readPixels(element, scan.snapshot.pictures[picture]);
}

/**
 * @param {Element[]} elements
 * @returns {Promise<(Pixels | Obstacle)[]>}
 */
async function pixelsOnScreen(elements) {
  const plain = document.hidden ? [] : elements.filter((element) => isInPlainView(element));
  const captured = plain.length ? await capturePixels(plain).catch(() => []) : [];
  if (captured === "forbidden") return elements.map(() => captured);
  return elements.map((element) => captured[plain.indexOf(element)] ?? "out of view");
}
