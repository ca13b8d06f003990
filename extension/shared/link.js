// Finding the user's own daemon, and having the native host start one where there is none.

import { loadPairing, savePairing } from "./pairing.js";

export const CONNECTED = "Connected to Cutline on this computer.";
const NATIVE_HOST = "org.cutline.host";
const UNINSTALLED =
  "Cutline's program was uninstalled or has moved. Run “cutline install”, or remove this extension.";
const encoder = new TextEncoder();

/** @type {Promise<Pairing | null> | null} */
let starting = null;

/** @returns {Promise<string>} How the connection stands. */
export function connectionStatus() {
  return connect().then(() => CONNECTED, messageOf);
}

/** @returns {Promise<Pairing>} That of a daemon that has just proved itself. */
export async function connect(mayStart = true) {
  const known = await loadPairing();
  try {
    if (!known) throw new Error("Cutline is not set up yet. Run “cutline install”.");
    await verifyDaemon(known);
    return known;
  } catch (error) {
    if (!mayStart) throw error;
    const started = await (starting ??= askHost().finally(() => (starting = null)));
    if (!started) throw known?.isFromHost ? new Error(UNINSTALLED, { cause: error }) : error;
    await verifyDaemon(started);
    await savePairing(started);
    return started;
  }
}

/**
 * Throws unless the program on the port can prove that it knows the token, which it is not sent.
 * @param {Pairing} pairing
 */
export async function verifyDaemon({ port, token }) {
  const nonce = crypto.randomUUID();
  const answer = await fetch(`http://127.0.0.1:${port}/v1/handshake?nonce=${nonce}`, {
    credentials: "omit",
    redirect: "error",
    cache: "no-store",
    signal: AbortSignal.timeout(10_000),
  }).catch(() => {
    throw new Error("Cutline is not running. Start it with “cutline serve”.");
  });
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(token), algorithm, false, [
    "sign",
  ]);
  const digest = await crypto.subtle.sign("HMAC", key, encoder.encode(`${port}:${nonce}`));
  const expected = [...new Uint8Array(digest)].map((n) => n.toString(16).padStart(2, "0")).join("");
  const { proof, version } = await answer.json().catch(() => ({}));
  if (proof !== expected) {
    throw new Error(`The program on port ${port} is not your Cutline. Run “cutline doctor”.`);
  }
  const own = chrome.runtime.getManifest().version;
  if (version !== own) {
    throw new Error(
      `Cutline's program is version ${version}, but the extension is ${own}. Run “cutline doctor”.`,
    );
  }
}

/** @returns {Promise<Pairing | null>} Null if this browser has no host to ask. */
async function askHost() {
  const reply = await chrome.runtime.sendNativeMessage(NATIVE_HOST, {}).catch(() => null);
  if (!reply) return null;
  if (reply.error) throw new Error(`Cutline could not start: ${reply.error}.`);
  if (reply.version !== chrome.runtime.getManifest().version) await reloadOnce(reply.version);
  return { port: reply.port, token: reply.token, isFromHost: true };
}

/**
 * The host has just brought the extension's folder up to date, unless ours is another copy.
 * @param {string} version
 */
async function reloadOnce(version) {
  const { reloadedFor } = await chrome.storage.local.get("reloadedFor");
  if (reloadedFor === version) return;
  await chrome.storage.local.set({ reloadedFor: version });
  chrome.runtime.reload();
}
