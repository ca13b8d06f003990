// The settings, and pairing by hand. An input's name is its setting, and a radio's value is JSON.

import { byId, element, onSubmit, say } from "../shared/elements.js";
import { connect, verifyDaemon } from "../shared/link.js";
import { parsePairingCode, savePairing } from "../shared/pairing.js";
import {
  ALL_SITES,
  alwaysAnnotate,
  hostOf,
  loadSettings,
  patternOf,
  saveSettings,
} from "../shared/settings.js";

const CONNECTED = "Connected to Cutline on this computer.";
const inputs = [...document.querySelectorAll("input")].filter(({ name }) => name);

let isTyping = false;

async function render() {
  const settings = await loadSettings();
  const hasAccess = await chrome.permissions.contains(ALL_SITES);
  settings.everywhere &&= hasAccess;
  for (const input of inputs) {
    const value = settings[/** @type {keyof Settings} */ (input.name)];
    input.checked = input.type === "radio" ? input.value === JSON.stringify(value) : Boolean(value);
  }
  byId("access").checked = hasAccess;
  byId("keeping").hidden = !settings.keepAll;
  // What is being typed is saved at each key, and must not be rewritten under the caret.
  if (!isTyping) byId("unkept").value = settings.unkeptSites.join("\n");
  const unknown = settings.unkeptSites.filter((entry) => !hostOf(entry));
  byId("unkept").ariaInvalid = String(unknown.length > 0);
  byId("unknown").textContent = unknown.length
    ? `Not the name of a site, so this leaves nothing out: ${unknown.join(", ")}`
    : "";
  byId("sites").replaceChildren(...itemsOf(settings, "hosts"), ...itemsOf(settings, "sites"));
}

/** @param {Settings} settings @param {SiteList} list */
function itemsOf(settings, list) {
  return settings[list].map((name) => {
    const pattern = patternOf(list, name);
    const onclick = async () => {
      await saveSettings({ [list]: settings[list].filter((other) => other !== name) });
      await chrome.permissions.remove({ origins: [pattern] });
    };
    return element(
      "li",
      {},
      pattern.includes("*.") ? `${name} and its subdomains ` : `${name} `,
      element("button", { onclick, ariaLabel: `Remove ${name}` }, "Remove"),
    );
  });
}

for (const input of inputs) {
  input.addEventListener("change", async () => {
    const value = input.type === "radio" ? JSON.parse(input.value) : input.checked;
    const needsAccess = input.name === "everywhere" && value;
    if (needsAccess && !(await chrome.permissions.request(ALL_SITES))) return render();
    await saveSettings({ [input.name]: value });
  });
}

byId("access").addEventListener("change", () =>
  chrome.permissions[byId("access").checked ? "request" : "remove"](ALL_SITES).finally(render),
);

// An entry that names no site is saved as it is, to be shown and corrected.
byId("unkept").addEventListener("input", () => {
  isTyping = true;
  const entries = byId("unkept").value.match(/[^\s,;]+/g) ?? [];
  saveSettings({ unkeptSites: entries.map((entry) => hostOf(entry) || entry) });
});

byId("unkept").addEventListener("blur", () => (isTyping = false));

onSubmit("adding", async () => {
  const site = hostOf(byId("site").value);
  if (!site) say("That is not the name of a site.");
  else if (await alwaysAnnotate("sites", site)) byId("site").value = "";
});

onSubmit("pairing", async () => {
  const pairing = parsePairingCode(byId("code").value);
  if (!pairing) return say("That is not a pairing code.");
  say(
    await verifyDaemon(pairing)
      .then(() => savePairing(pairing))
      .then(() => CONNECTED, messageOf),
  );
  byId("status").scrollIntoView({ block: "nearest" });
});

chrome.storage.onChanged.addListener(render);
await render();
const state = await connect().then(() => CONNECTED, messageOf);
if (byId("status").textContent !== CONNECTED) say(state);
