// Carries a page's request to the daemon, and the answer back. Pages cannot reach it themselves.

import { Refusal, call, linesOf } from "../shared/daemon.js";
import { showOnButton } from "./commands.js";
import { addressToKeep } from "./keeping.js";
import { deliver } from "./outbox.js";

// A browser opens six connections to a host. Work that nobody asked for takes at most five, so
// that a right-click always finds one free, and captions do not wait for pixels.
const LANES_EACH = 2;
let lanesGiven = 0;

/** @param {chrome.runtime.Port} port Brings one request, and is closed to cancel it. */
export function relay(port) {
  const cancelled = new AbortController();
  /** @type {string[]} */
  const snapshot = [];
  port.onDisconnect.addListener(() => cancelled.abort());
  port.onMessage.addListener(async (/** @type {string | RelayedRequest} */ message) => {
    if (typeof message === "string") return void snapshot.push(message);
    // A browser stops a background that has called none of its APIs for 30 seconds.
    const keepAwake = setInterval(() => chrome.runtime.getPlatformInfo(), 20_000);
    const carry = () => carryOut(port, message, snapshot.splice(0), cancelled.signal);
    const { depth } = message.body;
    const lane = depth === "full" ? depth : `${depth}-${lanesGiven++ % LANES_EACH}`;
    await (message.isUrgent ? carry() : navigator.locks.request(lane, carry));
    clearInterval(keepAwake);
    port.disconnect();
  });
}

/**
 * @param {chrome.runtime.Port} port
 * @param {RelayedRequest} request
 * @param {string[]} snapshot In pieces of JSON; none if the daemon holds the page already.
 * @param {AbortSignal} signal
 */
async function carryOut(port, request, snapshot, signal) {
  if (signal.aborted) return;
  const tab = port.sender?.tab;
  let problem = "";
  try {
    const remember = await addressToKeep(request, port.sender);
    const fields = JSON.stringify({ ...request.body, remember });
    const body = snapshot.length ? `{"snapshot":${snapshot.join("")},${fields.slice(1)}` : fields;
    const response = await call(request.route === "ask" ? "ask" : "describe", body, signal);
    if (request.isUrgent) deliver(); // The daemon may have just come back.
    for await (const lines of linesOf(response)) port.postMessage(lines);
  } catch (error) {
    if (signal.aborted || !(error instanceof Error)) return;
    const status = error instanceof Refusal ? error.status : 0;
    // A TypeError is fetch's word for a lost connection.
    const message =
      error instanceof TypeError ? "The connection to Cutline was lost." : error.message;
    port.postMessage([{ error: message, status }]);
    problem = status === 410 ? "" : message;
  }
  if (tab?.id !== undefined) await showOnButton(tab.id, problem).catch(() => "The tab is gone.");
}
