// Keeping the menus, and the sites that are annotated unasked, in step with the settings.

import { ALL_SITES, loadSettings, patternsOf } from "../shared/settings.js";
import { CONTENT_SCRIPTS } from "./commands.js";

let applying = Promise.resolve();

export function applySettings() {
  return (applying = applying.then(apply, apply));
}

async function apply() {
  const settings = await loadSettings();
  await Promise.all([createMenus(settings), registerScripts(settings)]);
}

/** @param {Settings} settings */
async function createMenus({ menuOnImagesOnly }) {
  await chrome.contextMenus.removeAll();
  chrome.contextMenus.create({
    id: "describe",
    title: "Describe this image",
    // To the browser, a background, a drawing or a covered photo is just the page or a link.
    contexts: menuOnImagesOnly ? ["image", "video"] : ["image", "video", "page", "frame", "link"],
  });
  const onButton = {
    list: "List this page's images",
    always: "Always annotate this site",
    library: "Open the library",
  };
  for (const [id, title] of Object.entries(onButton)) {
    chrome.contextMenus.create({ id, title, contexts: ["action"] });
  }
}

/** @param {Settings} settings */
async function registerScripts(settings) {
  const isEverywhere = settings.everywhere && (await chrome.permissions.contains(ALL_SITES));
  const matches = isEverywhere ? ["*://*/*"] : patternsOf(settings);
  await chrome.scripting.unregisterContentScripts();
  if (!matches.length) return;
  const js = [...CONTENT_SCRIPTS, "content/unasked.js"];
  await chrome.scripting.registerContentScripts([{ id: "unasked", matches, js, allFrames: true }]);
}
