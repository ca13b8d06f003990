// The commands that the background gives this frame. With annotations off, nothing else listens.

/* exported isAnnotating, obey */

const STARTING_MS = 1500;

/** @type {PageView | null} */
let view = null;

function isAnnotating() {
  return Boolean(view?.annotator.coversWholePage);
}

/** @param {Command} command */
async function obey(command) {
  if ("annotate" in command && !command.annotate) {
    view?.annotator.stop();
    view = null;
    return;
  }
  // Only what the user asked for is announced.
  const isAsked = !("unasked" in command) && (window === top || !("annotate" in command));
  if (!isAsked && window !== top && Math.min(innerWidth, innerHeight) < 100) return;
  const current = (view ??= new PageView());
  const { overlay, signal } = current.annotator;
  /** @param {string} message */
  const notify = (message) => isAsked && !signal.aborted && overlay.notify(message);
  const slow = setTimeout(() => notify("Cutline is starting…"), STARTING_MS);
  try {
    notify(await carryOut(current, command));
  } catch (error) {
    notify(messageOf(error));
  } finally {
    clearTimeout(slow);
  }
}

/**
 * @param {PageView} current
 * @param {Command} command
 * @returns {Promise<string>} What there is to say about it.
 */
async function carryOut(current, command) {
  const { annotator } = current;
  if ("describe" in command) {
    const { address, isFrame } = command.describe;
    const clicked = clickedElement(command.describe);
    const choose = (/** @type {Scan} */ scan) => clickedPicture(scan, clicked, address);
    const annotation = await annotator.annotateOne(choose, isFrame ? clicked : null);
    if (!annotation) return "There is no one picture at that spot.";
    current.openCard(annotation, "full");
    return isFrame ? "This frame is from another site, so it is described as a whole." : "";
  }
  const isNews = !isAnnotating();
  const annotating = annotator.annotatePage(!("unasked" in command));
  if (isNews) chrome.runtime.sendMessage({ isAnnotating: true }).catch(() => "No panel is open.");
  await annotating;
  if ("step" in command) return current.step(command.step);
  const hasFrames = document.querySelector("iframe");
  return annotator.annotations.size || hasFrames ? "" : "No pictures to describe here, so far.";
}

chrome.runtime.onMessage.addListener((/** @type {FrameMessage} */ message, _, respond) => {
  if ("lift" in message) {
    const lifted = liftParts(message.lift);
    if (lifted) respond(lifted);
  } else if ("veil" in message) {
    view?.annotator.overlay.veil(message.veil);
    if (window !== top) return false;
    if (!message.veil) return void respond();
    // The answer waits until the screen has been drawn without the overlay.
    requestAnimationFrame(() => requestAnimationFrame(() => setTimeout(() => respond(), 20)));
    return true;
  } else if ("guest" in message) {
    if (message.guest) view ??= new PageView();
    view?.cardHost.show(message.from, message.guest);
  } else if (!("cardEvent" in message)) {
    obey(message);
    respond();
  }
  return false;
});

chrome.runtime.onConnect.addListener((port) => {
  if (view && isAnnotating()) serveListing(port, view.annotator);
});
