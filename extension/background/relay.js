// Carries a page's request to the daemon, and the answer back. Pages cannot reach it themselves.

import { requestDescriptions } from "../shared/daemon.js";
import { loadPairing } from "../shared/pairing.js";

/** @param {chrome.runtime.Port} port Brings one request, and is closed to cancel it. */
export function relay(port) {
  const cancelled = new AbortController();
  port.onDisconnect.addListener(() => cancelled.abort());
  port.onMessage.addListener(async (/** @type {string} */ body) => {
    // A browser stops a background that has called none of its APIs for 30 seconds.
    const keepAwake = setInterval(chrome.runtime.getPlatformInfo, 20_000);
    try {
      const pairing = await loadPairing();
      if (!pairing) throw new Error("Cutline is not connected yet. Run “cutline pair”.");
      for await (const lines of requestDescriptions(pairing, body, cancelled.signal)) {
        port.postMessage(lines);
      }
    } catch (error) {
      // A TypeError is fetch's word for a lost connection, which the page notices by itself.
      if (!cancelled.signal.aborted && error instanceof Error && !(error instanceof TypeError)) {
        port.postMessage([{ error: error.message }]);
      }
    } finally {
      clearInterval(keepAwake);
      port.disconnect();
    }
  });
}
