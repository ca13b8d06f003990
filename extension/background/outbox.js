// Pictures that the user pressed Keep on. Each is on the disk here until the daemon has kept it, so
// that neither leaving the page nor a daemon that is down loses it.

import { Refusal, call } from "../shared/daemon.js";
import { inStore } from "../shared/database.js";

const TOO_MANY = 429;

/**
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest<T>} ask
 */
const outbox = (mode, ask) => inStore("cutline-outbox", "pictures", mode, ask);

/** @param {KeepRequest} request */
const keyOf = ({ source, description, depth }) => `${description.sha256} ${depth} ${source}`;

/**
 * @param {KeepRequest} request
 * @returns {Promise<KeptState>}
 */
export async function keep(request) {
  await outbox("readwrite", (store) => store.put(JSON.stringify(request), keyOf(request)));
  const problem = "Cutline did not confirm it.";
  const state = (await deliver()).get(keyOf(request)) ?? (await askLibrary(request));
  return state && state.state !== "no" ? state : { state: "refused", problem };
}

/**
 * @param {KeepRequest} request
 * @returns {Promise<KeptState | null>} Null if the daemon cannot say.
 */
export async function keptState(request) {
  return (await deliver(false)).get(keyOf(request)) ?? askLibrary(request);
}

/**
 * @param {KeepRequest} request
 * @returns {Promise<KeptState | null>}
 */
function askLibrary(request) {
  return call("kept", JSON.stringify(request), undefined, false).then(
    async (response) => ({ state: (await response.json()).kept === null ? "no" : "kept" }),
    () => null,
  );
}

/** @param {boolean} [mayStart] Whether to start a daemon for what waits. */
export function deliver(mayStart = true) {
  return navigator.locks.request("outbox", () => handOver(mayStart));
}

/**
 * @param {boolean} mayStart
 * @returns {Promise<Map<IDBValidKey, KeptState>>} Those that were not kept.
 */
async function handOver(mayStart) {
  /** @type {Map<IDBValidKey, KeptState>} */
  const left = new Map();
  const keys = await outbox("readonly", (store) => store.getAllKeys());
  if (!keys.length) return left;
  // A timer would end with the background, which the browser may stop at any time.
  await chrome.alarms.create("outbox", { delayInMinutes: 0.5 });
  for (const key of keys) {
    const body = await outbox("readonly", (store) => store.get(key));
    try {
      await call("keep", body, undefined, mayStart);
    } catch (error) {
      const isFinal = error instanceof Refusal && error.status < 500 && error.status !== TOO_MANY;
      const problem = error instanceof Error ? error.message : String(error);
      left.set(key, { state: isFinal ? "refused" : "waiting", problem });
      if (!isFinal) continue;
    }
    await outbox("readwrite", (store) => store.delete(key));
  }
  await showUnkept([...left.values()]);
  return left;
}

/** @param {KeptState[]} unkept */
async function showUnkept(unkept) {
  const count = unkept.length > 1 ? `${unkept.length} pictures are` : "A picture is";
  const usual = chrome.runtime.getManifest().action.default_title;
  await chrome.action.setBadgeText({ text: unkept.length ? "!" : "" });
  await chrome.action.setTitle({
    title: unkept.length ? `${count} not kept. ${unkept[0].problem}` : usual,
  });
}
