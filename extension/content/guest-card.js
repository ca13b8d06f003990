// The card of a frame that is too small for it, or whose sandbox would stop it. The top frame
// shows it, and the background passes the messages between them.

/* exported GuestCard, CardHost */

const LEAST_ROOM_FOR_CARD = 420;

/** Stands in for a `CardFrame`. */
class GuestCard {
  /** @type {CardState | null} */
  #state = null;
  #sent = "";
  #listener;

  static get isNeeded() {
    const isCramped = Math.min(innerWidth, innerHeight) < LEAST_ROOM_FOR_CARD;
    return window !== top && (origin === "null" || isCramped);
  }

  /** @param {(event: CardEvent) => void} onEvent */
  constructor(onEvent) {
    this.#listener = (/** @type {FrameMessage} */ message) => {
      if ("cardEvent" in message) onEvent(message.cardEvent);
    };
    chrome.runtime.onMessage.addListener(this.#listener);
  }

  /** @param {CardState} state */
  show(state) {
    this.#state = state;
  }

  /** @param {DOMRect} image */
  placeBy({ x, y, width, height }) {
    const guest = { state: this.#state, path: framePath(), box: [x, y, width, height] };
    if (this.#sent === (this.#sent = JSON.stringify(guest))) return;
    chrome.runtime.sendMessage({ toFrame: 0, content: { guest } });
  }

  remove() {
    chrome.runtime.onMessage.removeListener(this.#listener);
    chrome.runtime.sendMessage({ toFrame: 0, content: { guest: null } });
  }
}

class CardHost {
  #overlay;
  /** @type {{from: number, guest: Guest, frame: CardFrame} | null} */
  #shown = null;

  /** @param {Overlay} overlay */
  constructor(overlay) {
    this.#overlay = overlay;
  }

  /** @param {number} from The frame's id. @param {Guest | null} guest */
  show(from, guest) {
    if (!guest) return this.#shown?.from === from ? this.#remove() : undefined;
    if (this.#shown?.from !== from) this.close();
    const frame = this.#shown?.frame ?? new CardFrame(this.#overlay, (e) => this.#pass(e));
    this.#shown = { from, guest, frame };
    frame.show(guest.state);
    this.#place();
  }

  close() {
    this.#pass({ action: "close" });
    this.#remove();
  }

  #remove() {
    this.#shown?.frame.remove();
    this.#shown = null;
  }

  /** @param {CardEvent} cardEvent */
  #pass(cardEvent) {
    if ("height" in cardEvent) this.#place();
    else if (this.#shown) {
      chrome.runtime.sendMessage({ toFrame: this.#shown.from, content: { cardEvent } });
    }
  }

  #place() {
    if (!this.#shown) return;
    const { path, box } = this.#shown.guest;
    const outer = frameElementAt(path[0])?.getBoundingClientRect() ?? new DOMRect();
    const image = new DOMRect(outer.x + box[0], outer.y + box[1], box[2], box[3]);
    this.#overlay.raise();
    this.#overlay.noteScroll();
    this.#shown.frame.placeBy(path.length === 1 ? image : outer);
  }
}
