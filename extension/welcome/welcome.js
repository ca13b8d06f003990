// The first page that a user sees: the connection, the keys, and a picture to try.

/* global isAnnotating, obey */

import { CONTENT_SCRIPTS } from "../background/commands.js";
import { byId, element, say } from "../shared/elements.js";
import { CONNECTED, connectionStatus } from "../shared/link.js";

async function showConnection() {
  const status = await connectionStatus();
  say(status);
  byId("help").hidden = status === CONNECTED;
}

/** As the browser has them, since the user or another extension may have taken one. */
async function showKeys() {
  const rows = (await chrome.commands.getAll()).flatMap(({ name, shortcut, description }) => [
    element("dt", {}, shortcut ? element("kbd", {}, shortcut) : "No key yet"),
    element("dd", {}, name === "_execute_action" ? "Turn Cutline on or off" : (description ?? "")),
  ]);
  byId("keys").replaceChildren(...rows);
  byId("orca").hidden = (await chrome.runtime.getPlatformInfo()).os !== "linux";
}

addEventListener("focus", showConnection);
byId("again").addEventListener("click", showConnection);
showConnection();
showKeys();

for (const src of CONTENT_SCRIPTS) {
  await new Promise((onload) => document.head.append(element("script", { src, onload })));
}
chrome.runtime.onMessage.addListener((message, _, respond) => {
  if (message.isWelcomeOn) respond(isAnnotating());
});
byId("try").addEventListener("click", () =>
  obey({ describe: { address: document.images[0].src } }),
);
