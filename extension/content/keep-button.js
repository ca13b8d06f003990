// The Keep button of an open card: what it does, and whether its picture is in the library.

/* exported KeepButton */

// The library may be changed from the command line, which tells no tab.
const CHECKING_MS = 2000;

class KeepButton {
  /** @type {KeptState} */
  kept = { state: "no" };
  #annotation;
  #describer;
  #onChange;
  #timer = setInterval(() => document.hidden || this.#check(), CHECKING_MS);
  /** The picture, and the step in describing it, that `kept` was last asked for. */
  #checked = "";
  #latestTurn = 0;

  /** @param {Annotation} annotation @param {Describer} describer @param {() => void} onChange */
  constructor(annotation, describer, onChange) {
    this.#annotation = annotation;
    this.#describer = describer;
    this.#onChange = onChange;
  }

  /** Call it whenever the annotation may have changed. */
  follow() {
    const { description, progress } = this.#annotation;
    if (!description) {
      // The element shows another image, which no answer on its way is about.
      this.kept = { state: "no" };
      this.#latestTurn++;
    }
    const now = description?.type ? `${description.sha256} ${progress}` : "";
    if (this.#checked !== (this.#checked = now)) this.#check();
  }

  close() {
    clearInterval(this.#timer);
  }

  async keep() {
    const annotation = this.#annotation;
    const { source, work } = annotation;
    const isUnfinished = annotation.progress === "working";
    // What is known now is handed over at once, since the page may be left at any moment.
    await this.#send("keep");
    if (!isUnfinished) return;
    await work;
    if (annotation.source === source && annotation.progress === "done") await this.#send("keep");
  }

  #check() {
    if (this.kept.state !== "keeping" && this.#request()) this.#send("isKept");
  }

  /** @param {"keep" | "isKept"} action */
  async #send(action) {
    const [request, turn] = [this.#request(), ++this.#latestTurn];
    if (action === "keep") this.#show({ state: "keeping" });
    /** @type {KeptState | null} */
    let answer;
    try {
      if (!request) throw new Error("The picture has not been seen yet.");
      answer = await chrome.runtime.sendMessage({ [action]: request });
    } catch (error) {
      answer = action === "keep" ? { state: "refused", problem: messageOf(error) } : null;
    }
    // The reason for a refusal stays until the picture is kept after all.
    const isNews = answer && !(answer.state === "no" && this.kept.state === "refused");
    if (answer && isNews && turn === this.#latestTurn) this.#show(answer);
  }

  /** @param {KeptState} kept */
  #show(kept) {
    this.kept = kept;
    this.#onChange();
  }

  /** @returns {KeepRequest | null} */
  #request() {
    const { description, depth, progress } = this.#annotation;
    const pixels = this.#describer.pixelsDescribed(this.#annotation);
    if (!description?.type || !pixels) return null;
    // A sentence that is still growing has not been checked.
    const isWhole = progress === "done";
    return {
      source: location.href,
      title: document.title || null,
      depth: isWhole ? depth : "facets",
      description: isWhole ? description : { ...description, sentence: null },
      image: pixels.content,
    };
  }
}
