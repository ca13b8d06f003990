// The commands that the background gives this frame. With annotations off, nothing else listens.

/* exported isAnnotating, obey */

const STARTING_MS = 1500;
const CHECKING_LIFE_MS = 500;

/** @type {PageView | null} */
let view = null;

function isAnnotating() {
  return Boolean(view?.annotator.coversWholePage);
}

function turnOn() {
  if (view) return view;
  const { annotator } = (view = new PageView());
  // After an upgrade, Chromium lets this script run on, but cuts it off from the extension.
  const checking = setInterval(() => {
    if (chrome.runtime?.id) return;
    turnOff(view?.hasCard ? "Cutline was updated or removed, and is off in this page." : "");
  }, CHECKING_LIFE_MS);
  annotator.signal.addEventListener("abort", () => clearInterval(checking));
  return view;
}

/** @param {string} farewell */
function turnOff(farewell) {
  view?.annotator.stop();
  view?.annotator.overlay.remove(farewell);
  view = null;
}

/** @param {Command} command */
async function obey(command) {
  // Only what the user asked for is announced.
  const isAsked = !("unasked" in command) && (window === top || !("annotate" in command));
  if ("annotate" in command && !command.annotate) return turnOff(isAsked ? "Cutline is off." : "");
  if (!isAsked && window !== top && Math.min(innerWidth, innerHeight) < 100) return;
  const current = turnOn();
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
    const trace = traceOf(command.describe, current.clickedPoint);
    current.clickedPoint = null;
    const choose = (/** @type {Scan} */ scan) => clickedPicture(scan, trace, address);
    const annotation = await annotator.annotateOne(choose, isFrame ? trace.targets[0] : null);
    if (!annotation) {
      if (trace.point) return "There is no picture at that spot.";
      return "Cutline could not tell which picture you meant. Right-click it once more.";
    }
    current.openCard(annotation, "full");
    return isFrame ? "This frame is from another site, so it is described as a whole." : "";
  }
  const isNews = !isAnnotating();
  const annotating = annotator.annotatePage(!("unasked" in command));
  if (isNews) chrome.runtime.sendMessage({ isAnnotating: true }).catch(() => "No panel is open.");
  await annotating;
  if ("step" in command) return current.step(command.step);
  if (!isNews) return "";
  const count = annotator.shown().length;
  if (count) return `Cutline is on: ${count} ${count > 1 ? "pictures" : "picture"}.`;
  const hasFrames = document.querySelector("iframe");
  return hasFrames ? "Cutline is on." : "Cutline is on. No pictures to describe here, so far.";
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
    if (message.guest) turnOn();
    view?.cardHost.show(message.from, message.guest);
  } else if ("goTo" in message) {
    const annotation = view && listedAs(message.goTo, view.annotator);
    if (annotation) view?.goTo(annotation);
  } else if ("command" in message) {
    obey(message.command);
    respond();
  }
  return false;
});

chrome.runtime.onConnect.addListener((port) => {
  if (port.name === "listing" && view && isAnnotating()) serveListing(port, view.annotator);
});
