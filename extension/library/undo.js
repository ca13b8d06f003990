// Forgetting from the library page, with a moment in which to undo it.

import { UNDO_MS, forgetDue, forgetSoon, undoForgetting } from "../background/forgetting.js";
import { byId } from "../shared/elements.js";

/** @type {{keys: string[], items: HTMLElement[]}} */
let pending = { keys: [], items: [] };
let timer = 0;

/** @param {string} text @param {boolean} canUndo */
function tell(text, canUndo) {
  if (!canUndo && document.activeElement === byId("undo")) byId("status").focus();
  byId("forgotten").textContent = text;
  byId("undo").hidden = !canUndo;
}

/**
 * @param {Forgetting} selection
 * @param {HTMLElement[]} items Those that show it.
 * @param {string} what
 */
export async function forget(selection, items, what) {
  clearTimeout(timer);
  const key = await forgetSoon(selection);
  pending = { keys: [...pending.keys, key], items: [...pending.items, ...items] };
  for (const item of items) item.hidden = true;
  tell(`Forgot ${what}${pending.keys.length > 1 ? ", and what went before" : ""}.`, true);
  byId("undo").focus({ preventScroll: true });
  dispatchEvent(new Event("hitschange"));
  timer = setTimeout(finishForgetting, UNDO_MS);
}

export async function finishForgetting() {
  clearTimeout(timer);
  pending = { keys: [], items: [] };
  tell("", false);
  const problem = await forgetDue(0);
  if (problem) tell(`Not forgotten yet, and it will be tried again. ${problem}`, false);
}

byId("undo").addEventListener("click", async () => {
  clearTimeout(timer);
  const { keys, items } = pending;
  pending = { keys: [], items: [] };
  if (!(await undoForgetting(keys))) return tell("It is too late to undo all of that.", false);
  for (const item of items) item.hidden = false;
  [...(items[0]?.querySelectorAll("button") ?? [])].at(-1)?.focus();
  tell("", false);
  dispatchEvent(new Event("hitschange"));
});
