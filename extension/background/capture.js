// Screenshots, for the images that a page may show but not read.

// Chromium refuses more than two captures a second.
const SPACING_MS = 550;

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/**
 * @param {number} tabId
 * @returns {Promise<string | null>} A data: URL, or null if the tab is not the one in front.
 */
export function captureTab(tabId) {
  const capture = turn.then(() => captureIfActive(tabId)).catch(() => null);
  turn = capture.then(() => new Promise((resolve) => setTimeout(resolve, SPACING_MS)));
  return capture;
}

/** @param {number} tabId */
async function captureIfActive(tabId) {
  const { active, windowId } = await chrome.tabs.get(tabId);
  if (!active) return null;
  const picture = await chrome.tabs.captureVisibleTab(windowId, { format: "png" });
  // The call takes whichever tab is in front, and another tab's picture must not reach this one.
  return (await chrome.tabs.get(tabId)).active ? picture : null;
}
