// Asking the daemon, by way of the background.

/* exported askDaemon, askAboutPage, DaemonError */

const GONE = 410;
const TOO_MANY = 429;

class DaemonError extends Error {
  /** @param {string} message @param {number} [status] Of the daemon's refusal, or 0 if none came. */
  constructor(message, status) {
    super(message);
    this.status = status;
  }

  /** Whether the same request may succeed later. */
  get isPassing() {
    return this.status === 0 || this.status === TOO_MANY;
  }
}

/**
 * @param {RelayedRequest} request
 * @param {AbortSignal} signal
 * @param {(line: Line) => void} onLine
 * @param {Scan} [scan] To be sent along.
 * @returns {Promise<void>} Rejects with a message for the user.
 */
function askDaemon(request, signal, onLine, scan) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const port = chrome.runtime.connect({ name: "daemon" });
    const cancel = () => {
      port.disconnect();
      reject(signal.reason);
    };
    signal.addEventListener("abort", cancel);
    port.onMessage.addListener((/** @type {(Line & {status?: number})[]} */ lines) => {
      for (const line of lines) {
        if ("error" in line) reject(new DaemonError(line.error, line.status));
        else if ("done" in line) resolve();
        else onLine(line);
      }
    });
    port.onDisconnect.addListener(() => {
      signal.removeEventListener("abort", cancel);
      reject(new DaemonError("The connection to Cutline was lost.", 0));
    });
    const sent = scan?.send((piece) => port.postMessage(piece), signal) ?? Promise.resolve();
    sent.then(() => port.postMessage(request)).catch(reject);
  });
}

/**
 * Sends the snapshot only if the daemon has lost it, as it has after a restart.
 * @param {Scan} scan
 * @param {RelayedRequest} request
 * @param {AbortSignal} signal
 * @param {(line: Line) => void} onLine
 */
async function askAboutPage(scan, request, signal, onLine) {
  const named = { ...request, body: { ...request.body, page: scan.name } };
  try {
    await askDaemon(named, signal, onLine);
  } catch (error) {
    if (!(error instanceof DaemonError) || error.status !== GONE) throw error;
    await askDaemon(named, signal, onLine, scan);
  }
}
