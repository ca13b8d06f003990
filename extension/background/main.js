// What wakes the extension. Nothing runs in a page until the user asks, or has chosen its site.

import { alwaysAnnotate } from "../shared/settings.js";
import { applySettings } from "./automation.js";
import { capture } from "./capture.js";
import { describeClicked, run } from "./commands.js";
import { answerKeepButton } from "./keeping.js";
import { deliver } from "./outbox.js";
import { relay } from "./relay.js";

/**
 * Browsers allow this only as the first thing that a handler does.
 * @param {chrome.tabs.Tab} tab
 */
function openPanel(tab) {
  if (chrome.sidePanel) chrome.sidePanel.open({ windowId: tab.windowId });
  else browser.sidebarAction.open();
  run(tab, undefined, { annotate: true });
}

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  await applySettings();
  if (reason === "install") await chrome.runtime.openOptionsPage();
});
chrome.runtime.onStartup.addListener(applySettings);
chrome.runtime.onStartup.addListener(() => deliver());
chrome.alarms.onAlarm.addListener(() => deliver(false));
chrome.storage.onChanged.addListener(applySettings);
chrome.permissions.onAdded.addListener(applySettings);
chrome.permissions.onRemoved.addListener(applySettings);

chrome.action.onClicked.addListener((tab) => run(tab, undefined, { toggle: true }));

chrome.commands.onCommand.addListener((name, tab) => {
  if (tab && name === "list") openPanel(tab);
  else run(tab, 0, { step: name === "next" ? 1 : -1 });
});

chrome.contextMenus.onClicked.addListener((click, tab) => {
  if (click.menuItemId === "library") chrome.tabs.create({ url: "/library/library.html" });
  else if (tab && click.menuItemId === "list") openPanel(tab);
  else if (click.menuItemId === "describe") describeClicked(tab, click);
  else if (tab?.url?.startsWith("http")) {
    alwaysAnnotate("hosts", new URL(tab.url).hostname).then(() =>
      run(tab, undefined, { annotate: true }),
    );
  }
});

chrome.runtime.onConnect.addListener((port) => port.name === "daemon" && relay(port));

chrome.runtime.onMessage.addListener((message, sender, respond) => {
  const { tab, frameId: from } = sender;
  if (message.openOptions) chrome.runtime.openOptionsPage();
  if (tab?.id === undefined) return false;
  if ("toFrame" in message) {
    chrome.tabs
      .sendMessage(tab.id, { ...message.content, from }, { frameId: message.toFrame })
      .catch(() => "The frame is gone.");
  }
  if (message.keep || message.isKept) {
    answerKeepButton(message, sender).then(respond, (error) =>
      respond(message.keep ? { state: "refused", problem: String(error) } : null),
    );
    return true;
  }
  if (!message.capture) return false;
  capture(tab.id, message.capture).then(respond);
  return true;
});
