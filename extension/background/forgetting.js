// What the user has asked the library to forget. It waits here, on the disk, while it can be undone,
// so that closing the page or the browser meanwhile does not save it.

import { Refusal, call } from "../shared/daemon.js";
import { inStore } from "../shared/database.js";

export const UNDO_MS = 10_000;

/**
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest<T>} ask
 */
const waiting = (mode, ask) => inStore("cutline-forgetting", "selections", mode, ask);

/** @template T @param {() => Promise<T>} work */
const inTurn = (work) => navigator.locks.request("forgetting", work);

// A timer would end with the page or the background.
const remind = () => chrome.alarms.create("forgetting", { delayInMinutes: 0.5 });

/** @param {Forgetting} selection @returns {Promise<string>} The key to undo it with. */
export async function forgetSoon(selection) {
  const key = crypto.randomUUID();
  await waiting("readwrite", (store) => store.put({ key, selection, asked: Date.now() }, key));
  await remind();
  return key;
}

/** @param {string[]} keys @returns {Promise<boolean>} False if it is too late for any. */
export function undoForgetting(keys) {
  return inTurn(async () => {
    const left = await waiting("readonly", (store) => store.getAllKeys());
    for (const key of keys) await waiting("readwrite", (store) => store.delete(key));
    return keys.every((key) => left.includes(key));
  });
}

/**
 * @param {number} [age] How long ago it must have been asked for.
 * @returns {Promise<string>} What went wrong, if anything did.
 */
export function forgetDue(age = UNDO_MS) {
  return inTurn(async () => {
    let problem = "";
    const entries = await waiting("readonly", (store) => store.getAll());
    if (entries.length) await remind();
    for (const { key, selection, asked } of entries.filter((e) => Date.now() - e.asked >= age)) {
      try {
        await call("forget", JSON.stringify(asOf(asked, selection)));
      } catch (error) {
        problem = error instanceof Error ? error.message : String(error);
        if (!(error instanceof Refusal) || error.status !== 400) continue;
      }
      await waiting("readwrite", (store) => store.delete(key));
    }
    return problem;
  });
}

/**
 * Spares what was kept after the user asked.
 * @param {number} asked
 * @param {Forgetting} selection
 */
function asOf(asked, { all, ...conditions }) {
  // Only this deletes the file itself, which is quick and takes no space.
  if (all && Date.now() - asked < 2 * UNDO_MS) return { all };
  return { ...conditions, until: Math.min(conditions.until ?? Infinity, asked / 1000) };
}
