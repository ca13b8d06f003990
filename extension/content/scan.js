// A snapshot of the page, taken and written out a few milliseconds at a time.

/* exported Scan */

const SLICE_MS = 4;
const NODES_A_PIECE = 1000;

class Scan {
  /** The name under which the daemon holds it. */
  name = crypto.getRandomValues(new Uint32Array(4)).join("-");

  /** @param {Collected} collected */
  constructor({ snapshot, elements, roots }) {
    this.snapshot = snapshot;
    this.elements = elements;
    this.roots = roots;
  }

  /**
   * @param {Set<Element>} ignored
   * @param {Set<Element>} pictured
   * @param {AbortSignal} signal
   */
  static async take(ignored, pictured, signal) {
    return new Scan(await inSlices(collectSnapshot(ignored, pictured), signal));
  }

  /**
   * @param {(piece: string) => void} write Gets the snapshot's JSON.
   * @param {AbortSignal} signal
   */
  send(write, signal) {
    const { nodes, ...rest } = this.snapshot;
    function* pieces() {
      write(`${JSON.stringify(rest).slice(0, -1)},"nodes":[`);
      for (let start = 0; start < nodes.length; start += NODES_A_PIECE) {
        const piece = JSON.stringify(nodes.slice(start, start + NODES_A_PIECE)).slice(1, -1);
        yield write(start ? `,${piece}` : piece);
      }
      write("]}");
    }
    return inSlices(pieces(), signal);
  }
}

/**
 * @template T
 * @param {Generator<void, T>} steps
 * @param {AbortSignal} signal
 */
async function inSlices(steps, signal) {
  // Not a timer, which a tab in the background runs once a second.
  const { port1, port2 } = new MessageChannel();
  try {
    for (;;) {
      const deadline = performance.now() + SLICE_MS;
      do {
        const step = steps.next();
        if (step.done) return step.value;
      } while (performance.now() < deadline);
      await new Promise((resolve) => {
        port1.onmessage = resolve;
        port2.postMessage(null);
      });
      signal.throwIfAborted();
    }
  } finally {
    port1.close();
  }
}
