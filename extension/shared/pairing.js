// The daemon's port and token. They are kept in IndexedDB, which, unlike the extension's own
// storage, no content script can read.

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

/** @param {IDBTransactionMode} mode */
async function settings(mode) {
  const opening = indexedDB.open("cutline");
  opening.onupgradeneeded = () => opening.result.createObjectStore("settings");
  return (await settled(opening)).transaction("settings", mode).objectStore("settings");
}

/** @returns {Promise<Pairing | undefined>} */
export async function loadPairing() {
  return settled((await settings("readonly")).get("pairing"));
}

/** @param {Pairing} pairing */
export async function savePairing(pairing) {
  await settled((await settings("readwrite")).put(pairing, "pairing"));
}

/**
 * @param {string} code As `cutline pair` prints it.
 * @returns {Pairing | null}
 */
export function parsePairingCode(code) {
  const parts = /^(\d{1,5})-(\S+)$/.exec(code.trim());
  return parts && { port: Number(parts[1]), token: parts[2] };
}
