// The toolbar button and the context menu. Nothing runs in a page until the user uses one.

import { loadPairing } from "../shared/pairing.js";
import { captureTab } from "./capture.js";
import { run } from "./commands.js";
import { relay } from "./relay.js";

chrome.runtime.onInstalled.addListener(async () => {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({ id: "describe", title: "Describe this image", contexts: ["image"] });
  if (!(await loadPairing())) await chrome.runtime.openOptionsPage();
});

chrome.action.onClicked.addListener((tab) => run(tab, undefined, { annotate: true }));

chrome.contextMenus.onClicked.addListener(({ frameId = 0, srcUrl = "" }, tab) =>
  run(tab, frameId, { describe: srcUrl }),
);

chrome.runtime.onConnect.addListener(relay);

chrome.runtime.onMessage.addListener((message, { tab, frameId }, respond) => {
  // A frame from another site gets no picture of the page around it.
  if (message !== "capture" || tab?.id === undefined || frameId !== 0) return false;
  captureTab(tab.id).then(respond);
  return true;
});
