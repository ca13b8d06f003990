// Carrying out the user's command in a tab.

import { loadPairing } from "../shared/pairing.js";

const CONTENT_SCRIPTS = [
  "collector",
  "connection",
  "pixels",
  "overlay",
  "card-frame",
  "annotation",
  "annotator",
  "main",
].map((name) => `content/${name}.js`);

/**
 * @param {number} tabId
 * @param {number | undefined} frameId Undefined for every frame that the browser lets us into.
 * @param {Command} command
 */
async function tell(tabId, frameId, command) {
  const frames = await chrome.scripting.executeScript({
    target: frameId === undefined ? { tabId, allFrames: true } : { tabId, frameIds: [frameId] },
    func: () => ({
      isLoaded: "collectSnapshot" in globalThis,
      isOn: Boolean(globalThis.isAnnotating?.()),
    }),
    injectImmediately: true,
  });
  const frameIds = frames.filter(({ result }) => !result?.isLoaded).map((frame) => frame.frameId);
  if (frameIds.length) {
    await chrome.scripting.executeScript({
      target: { tabId, frameIds },
      files: CONTENT_SCRIPTS,
      injectImmediately: true,
    });
  }
  // A frame that came later must follow the page, and not be switched the other way.
  const isOn = frames.some((frame) => frame.frameId === 0 && frame.result?.isOn);
  await chrome.tabs.sendMessage(tabId, "annotate" in command ? { annotate: !isOn } : command, {
    frameId,
  });
}

/**
 * @param {chrome.tabs.Tab | undefined} tab
 * @param {number | undefined} frameId
 * @param {Command} command
 */
export async function run(tab, frameId, command) {
  const tabId = tab?.id;
  if (tabId === undefined) return;
  if (!(await loadPairing())) return chrome.runtime.openOptionsPage();
  const failed = await tell(tabId, frameId, command).then(
    () => false,
    () => true,
  );
  const title = failed ? "The browser does not let Cutline read this page or frame" : "";
  await chrome.action.setBadgeText({ tabId, text: failed ? "!" : "" });
  await chrome.action.setTitle({ tabId, title });
}
