// The settings, and pairing by hand. An input's name is its setting, and a radio's value is JSON.

import { byId, element, onSubmit, say } from "../shared/elements.js";
import { connect, verifyDaemon } from "../shared/link.js";
import { parsePairingCode, savePairing } from "../shared/pairing.js";
import {
  ALL_SITES,
  alwaysAnnotate,
  loadSettings,
  patternOf,
  saveSettings,
  siteOf,
} from "../shared/settings.js";

const CONNECTED = "Connected. Nothing that Cutline sees leaves this computer.";
const inputs = [...document.querySelectorAll("input")].filter(({ name }) => name);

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
  byId("unkept").value = settings.unkeptSites.join("\n");
  const items = settings.sites.map((site) => {
    const onclick = async () => {
      await saveSettings({ sites: settings.sites.filter((other) => other !== site) });
      await chrome.permissions.remove({ origins: [patternOf(site)] });
    };
    return element(
      "li",
      {},
      `${site} `,
      element("button", { onclick, ariaLabel: `Remove ${site}` }, "Remove"),
    );
  });
  byId("sites").replaceChildren(...items);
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

byId("unkept").addEventListener("change", () =>
  saveSettings({
    unkeptSites: byId("unkept")
      .value.split(/[\s,]+/)
      .map(siteOf)
      .filter(Boolean),
  }),
);

onSubmit("adding", async () => {
  const site = siteOf(byId("site").value);
  if (!site) say("That is not the name of a site.");
  else if (await alwaysAnnotate(site)) byId("site").value = "";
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
