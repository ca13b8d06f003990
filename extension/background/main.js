// What wakes the extension. Nothing runs in a page until the user asks, or has chosen its site.

import { alwaysAnnotate } from "../shared/settings.js";
import { applySettings } from "./automation.js";
import { capture } from "./capture.js";
import { describeClicked, run } from "./commands.js";
import { forgetDue } from "./forgetting.js";
import { answerKeepButton } from "./keeping.js";
import { deliver } from "./outbox.js";
import { relay } from "./relay.js";

/**
 * Browsers allow this only as the first thing that a handler does.
 * @param {chrome.tabs.Tab} tab
 * @param {boolean} isByKey
 */
function openPanel(tab, isByKey) {
  if (chrome.sidePanel) {
    // It gets the focus only as it opens.
    chrome.sidePanel.setOptions({ enabled: false });
    chrome.sidePanel.setOptions({ enabled: true });
    chrome.sidePanel.open({ windowId: tab.windowId });
  } else if (isByKey) {
    // Firefox gives the focus to a popup, but never to a sidebar.
    chrome.action.setPopup({ popup: "/panel/panel.html?popup" });
    chrome.action.openPopup().finally(() => chrome.action.setPopup({ popup: "" }));
  } else browser.sidebarAction.open();
  run(tab, undefined, { annotate: true });
}

chrome.runtime.onInstalled.addListener(async ({ reason }) => {
  await applySettings();
  if (reason !== "install") return;
  // In Firefox, Bitwarden has the key that the manifest names.
  if (!chrome.sidePanel)
    await browser.commands.update({ name: "_execute_action", shortcut: "Alt+Shift+N" });
  await chrome.tabs.create({ url: "/welcome/welcome.html" });
});
chrome.runtime.onStartup.addListener(applySettings);
chrome.runtime.onStartup.addListener(() => deliver());
chrome.runtime.onStartup.addListener(() => forgetDue());
chrome.alarms.onAlarm.addListener(({ name }) => (name === "outbox" ? deliver(false) : forgetDue()));
chrome.storage.onChanged.addListener(applySettings);
chrome.permissions.onAdded.addListener(applySettings);
chrome.permissions.onRemoved.addListener(applySettings);

chrome.action.onClicked.addListener((tab) => run(tab, undefined, { toggle: true }));

chrome.commands.onCommand.addListener((name, tab) => {
  if (tab && name === "list") openPanel(tab, true);
  else run(tab, 0, { step: name === "next" ? 1 : -1 });
});

chrome.contextMenus.onClicked.addListener((click, tab) => {
  if (click.menuItemId === "library") chrome.tabs.create({ url: "/library/library.html" });
  else if (tab && click.menuItemId === "list") openPanel(tab, false);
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
