// Pairing the extension with the daemon.

import { verifyDaemon } from "../shared/daemon.js";
import { byId } from "../shared/elements.js";
import { loadPairing, parsePairingCode, savePairing } from "../shared/pairing.js";

/**
 * @param {Pairing} pairing
 * @param {boolean} isNew
 */
async function connect(pairing, isNew) {
  try {
    await verifyDaemon(pairing);
    if (isNew) await savePairing(pairing);
    return "Connected. Press the toolbar button on any page, or right-click a picture.";
  } catch (error) {
    return error instanceof Error ? error.message : String(error);
  }
}

byId("pairing").addEventListener("submit", async (event) => {
  event.preventDefault();
  const pairing = parsePairingCode(/** @type {HTMLInputElement} */ (byId("code")).value);
  byId("status").textContent = pairing
    ? await connect(pairing, true)
    : "That is not a pairing code.";
});

const known = await loadPairing();
if (known) byId("status").textContent = await connect(known, false);
