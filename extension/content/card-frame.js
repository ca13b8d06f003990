// The frame that shows the card. The card is the extension's own page, which no site can read.

/* exported CardFrame */

const CARD_WIDTH = 380;
const CARD_MARGIN = 12;

class CardFrame {
  #frame = document.createElement("iframe");
  /** @type {MessagePort | null} */
  #port = null;
  #shown = "";
  #overlay;
  #height = 80;

  /**
   * @param {Overlay} overlay
   * @param {(event: CardEvent) => void} onEvent
   */
  constructor(overlay, onEvent) {
    this.#overlay = overlay;
    this.#frame.title = "Cutline's description";
    // Without this, a page with an embedder policy admits no frame of ours.
    this.#frame.toggleAttribute("credentialless");
    this.#frame.src = chrome.runtime.getURL("card/card.html");
    // It loads again whenever the overlay moves into or out of a modal dialog.
    this.#frame.addEventListener("load", () => {
      const { port1, port2 } = new MessageChannel();
      const origin = chrome.runtime.getURL("").slice(0, -1);
      this.#frame.contentWindow?.postMessage("connect", origin, [port2]);
      this.#frame.focus({ preventScroll: true });
      this.#port?.close();
      this.#port = port1;
      port1.onmessage = ({ data }) => {
        const event = JSON.parse(data);
        if ("height" in event) this.#height = event.height;
        onEvent(event);
      };
      if (this.#shown) port1.postMessage(this.#shown);
    });
    overlay.add(this.#frame);
  }

  /** @param {CardState} state */
  show(state) {
    const text = JSON.stringify(state);
    if (text !== this.#shown) this.#port?.postMessage(text);
    this.#shown = text;
  }

  /**
   * Beside the image if there is room, else below or above it, else over it.
   * @param {DOMRect} image
   */
  placeBy(image) {
    const [screenWidth, screenHeight] = [document.documentElement.clientWidth, innerHeight];
    const width = Math.min(CARD_WIDTH, screenWidth - 2 * CARD_MARGIN);
    const height = Math.min(this.#height, screenHeight - 2 * CARD_MARGIN);
    const [lastX, lastY] = [screenWidth - width - CARD_MARGIN, screenHeight - height - CARD_MARGIN];
    /** @type {(place: number, last: number) => boolean} */
    const fits = (place, last) => place >= CARD_MARGIN && place <= last;
    /** @type {(place: number, last: number) => number} */
    const clamp = (place, last) => Math.max(CARD_MARGIN, Math.min(place, last));

    const x = [image.right + CARD_MARGIN, image.left - CARD_MARGIN - width].find((p) =>
      fits(p, lastX),
    );
    const y = [image.bottom + CARD_MARGIN, image.top - CARD_MARGIN - height].find((p) =>
      fits(p, lastY),
    );
    // It stays on the screen for as long as its image does.
    const level = Math.max(Math.min(clamp(image.top, lastY), image.bottom), image.top - height);
    if (x === undefined && y !== undefined)
      this.#overlay.place(this.#frame, clamp(image.left, lastX), y);
    else this.#overlay.place(this.#frame, x ?? lastX, level);
    Object.assign(this.#frame.style, { width: `${width}px`, height: `${height}px` });
  }

  remove() {
    this.#port?.close();
    this.#frame.remove();
  }
}
