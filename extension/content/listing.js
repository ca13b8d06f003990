// Telling the panel of this frame's images, and describing one when it asks.

/* exported serveListing */

const LISTING_DELAY_MS = 150;

/**
 * @param {chrome.runtime.Port} port The panel's, which reaches every frame of the tab.
 * @param {Annotator} annotator
 */
function serveListing(port, annotator) {
  const frame = String(framePath());
  let [timer, sent] = [0, ""];
  const send = () => {
    timer = 0;
    /** @type {ListedImage[]} */
    const images = [...annotator.annotations.values()].map((annotation) => {
      const { id, description, view, progress, status } = annotation;
      const text = view?.[annotator.detail] ?? "";
      return { id, alt: description?.alt ?? "", text, status, isBusy: progress === "working" };
    });
    if (sent !== (sent = JSON.stringify(images))) port.postMessage({ frame, images });
  };
  const sendSoon = () => void (timer ||= setTimeout(send, LISTING_DELAY_MS));
  const end = () => {
    annotator.isListed = false;
    annotator.listeners.delete(sendSoon);
    annotator.signal.removeEventListener("abort", end);
    clearTimeout(timer);
    port.disconnect();
  };
  port.onMessage.addListener(async (/** @type {{frame: string, id: number}} */ asked) => {
    const annotation = [...annotator.annotations.values()].find(({ id }) => id === asked.id);
    if (!annotation || asked.frame !== frame) return;
    await annotator.describer.describeNow(annotation, "full");
    if (!annotator.isListed) return;
    send();
    port.postMessage({ frame, described: asked.id });
  });
  port.onDisconnect.addListener(end);
  annotator.signal.addEventListener("abort", end);
  annotator.listeners.add(sendSoon);
  annotator.isListed = true;
  annotator.describeWanted();
  sendSoon();
}
