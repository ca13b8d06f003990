// Which images are described unasked, and when: those in sight, then those near, then sentences.

/* exported Schedule */

const BATCH_SIZE = 6;

class Schedule {
  /** Whether images far from the screen are wanted too. */
  wantsAll = false;
  /** Whether images in sight go on to depth full. */
  wantsSentences = false;
  #describer;
  #annotations;
  #isDescribing = false;
  #isDeepening = false;

  /** @param {Describer} describer @param {() => Annotation[]} annotations */
  constructor(describer, annotations) {
    this.#describer = describer;
    this.#annotations = annotations;
  }

  async run() {
    if (this.#isDescribing) return;
    this.#isDescribing = true;
    try {
      for (let batch; (batch = this.#nextBatch()).length;) {
        await this.#describer.describeInTurn(batch);
      }
    } finally {
      this.#isDescribing = false;
    }
    this.#deepen();
  }

  #nextBatch() {
    const fresh = this.#annotations().filter(
      (a) => a.progress === "new" && a.description?.role === "content",
    );
    const tiers = [fresh.filter((a) => a.sight), fresh.filter((a) => a.isNear || this.wantsAll)];
    return tiers.find((tier) => tier.length)?.slice(0, BATCH_SIZE) ?? [];
  }

  /** One image at a time, so that those which the reader has scrolled past are left out. */
  async #deepen() {
    if (this.#isDeepening) return;
    this.#isDeepening = true;
    for (let next; (next = this.#nextToDeepen());) {
      await this.#describer.deepen(next).catch(() => "A click still asks for it.");
    }
    this.#isDeepening = false;
  }

  #nextToDeepen() {
    if (!this.wantsSentences || this.#isDescribing || document.hidden) return undefined;
    return this.#annotations().find(
      (a) =>
        a.sight &&
        a.progress === "done" &&
        a.depth === "facets" &&
        !a.wasDeepened &&
        a.description?.type,
    );
  }
}
