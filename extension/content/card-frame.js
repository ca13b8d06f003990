// The frame that shows the card. The card is the extension's own page, which no site can read.

/* exported CardFrame */

const CARD_WIDTH = 360;
const CARD_MARGIN = 12;

class CardFrame {
  #frame = document.createElement("iframe");
  #channel = new MessageChannel();
  #overlay;
  #height = 80;

  /**
   * @param {Overlay} overlay
   * @param {(event: CardEvent) => void} onEvent
   */
  constructor(overlay, onEvent) {
    this.#overlay = overlay;
    this.#frame.title = "Cutline's description";
    this.#frame.src = chrome.runtime.getURL("card/card.html");
    const connect = () => {
      const origin = `chrome-extension://${chrome.runtime.id}`;
      this.#frame.contentWindow?.postMessage("connect", origin, [this.#channel.port2]);
      this.#frame.focus({ preventScroll: true });
    };
    this.#frame.addEventListener("load", connect, { once: true });
    this.#channel.port1.onmessage = ({ data }) => {
      if ("height" in data) this.#height = data.height;
      onEvent(data);
    };
    overlay.add(this.#frame);
  }

  /** @param {CardState} state */
  show(state) {
    this.#channel.port1.postMessage(state);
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
    this.#channel.port1.close();
    this.#frame.remove();
  }
}
