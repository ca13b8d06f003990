// The daemon's port and token, which no content script can read.

import { inStore } from "./database.js";

/** @returns {Promise<Pairing | undefined>} */
export function loadPairing() {
  return inStore("cutline", "settings", "readonly", (store) => store.get("pairing"));
}

/** @param {Pairing} pairing */
export async function savePairing(pairing) {
  await inStore("cutline", "settings", "readwrite", (store) => store.put(pairing, "pairing"));
}

/**
 * @param {string} code As `cutline pair` prints it.
 * @returns {Pairing | null}
 */
export function parsePairingCode(code) {
  const parts = /^(\d{1,5})-([\da-f]{64})$/.exec(code.replace(/\s/g, ""));
  return parts && { port: Number(parts[1]), token: parts[2] };
}
