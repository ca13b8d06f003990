// Telling the panel of this frame's images, and describing one when it asks.

/* exported serveListing, listedAs */

const LISTING_DELAY_MS = 150;

/** @param {PanelRequest} asked @param {Annotator} annotator */
function listedAs({ frame, id }, { annotations }) {
  if (frame !== String(framePath())) return undefined;
  return [...annotations.values()].find((annotation) => annotation.id === id);
}

/**
 * @param {chrome.runtime.Port} port The panel's, which reaches every frame of the tab.
 * @param {Annotator} annotator
 */
function serveListing(port, annotator) {
  const { schedule, listeners, signal } = annotator;
  const frame = String(framePath());
  let [timer, sent] = [0, ""];
  const send = () => {
    timer = 0;
    const images = annotator.shown().map(({ id, description, view, progress, status }) => {
      const text = view?.[annotator.detail] ?? "";
      return { id, alt: description?.alt ?? "", text, status, isBusy: progress === "working" };
    });
    /** @type {Listing} */
    const listing = { images, status: annotator.status };
    if (sent !== (sent = JSON.stringify(listing))) port.postMessage({ frame, listing });
  };
  const sendSoon = () => void (timer ||= setTimeout(send, LISTING_DELAY_MS));
  const end = () => {
    schedule.wantsAll = false;
    listeners.delete(sendSoon);
    signal.removeEventListener("abort", end);
    clearTimeout(timer);
    port.disconnect();
  };
  port.onMessage.addListener(async (/** @type {PanelRequest} */ asked) => {
    const annotation = listedAs(asked, annotator);
    if (!annotation) return;
    await annotator.describer.describeNow(annotation, "full");
    if (!listeners.has(sendSoon)) return;
    send();
    port.postMessage({ frame, described: asked.id });
  });
  port.onDisconnect.addListener(end);
  signal.addEventListener("abort", end);
  listeners.add(sendSoon);
  schedule.wantsAll = true;
  schedule.run();
  sendSoon();
}
