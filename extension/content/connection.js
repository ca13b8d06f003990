// Asking the daemon, by way of the background.

/* exported askDaemon */

/**
 * @param {object} request
 * @param {AbortSignal} signal
 * @param {(update: Update) => void} onUpdate
 * @param {(reason: string) => void} onWaiting
 * @returns {Promise<void>} Rejects with a message for the user.
 */
function askDaemon(request, signal, onUpdate, onWaiting) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const port = chrome.runtime.connect();
    const cancel = () => {
      port.disconnect();
      reject(signal.reason);
    };
    signal.addEventListener("abort", cancel);
    port.onMessage.addListener((/** @type {Line[]} */ lines) => {
      for (const line of lines) {
        if ("picture" in line) onUpdate(line);
        else if ("waiting" in line) onWaiting(line.waiting);
        else if ("error" in line) reject(new Error(line.error));
        else resolve();
      }
    });
    port.onDisconnect.addListener(() => {
      signal.removeEventListener("abort", cancel);
      reject(new Error("The connection to Cutline was lost."));
    });
    port.postMessage(JSON.stringify(request));
  });
}
