// The settings, and pairing by hand. An input's name is its setting, and a radio's value is JSON.

import { byId, element, onSubmit, say } from "../shared/elements.js";
import { connectionStatus, verifyDaemon } from "../shared/link.js";
import { parsePairingCode, savePairing } from "../shared/pairing.js";
import {
  ALL_SITES,
  alwaysAnnotate,
  giveUpAccess,
  hostOf,
  loadSettings,
  patternOf,
  saveSettings,
} from "../shared/settings.js";

const inputs = [...document.querySelectorAll("input")].filter(({ name }) => name);

let isTyping = false;
let latestCheck = 0;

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
  const lists = /** @type {const} */ (["hosts", "sites"]);
  const items = lists.flatMap((list) => settings[list].map((name) => itemOf(list, name)));
  byId("sites").replaceChildren(...(await Promise.all(items)));
}

/** @param {SiteList} list @param {string} name */
async function itemOf(list, name) {
  const origins = [patternOf(list, name)];
  const remove = async () => {
    byId("site").focus();
    await saveSettings({ [list]: (await loadSettings())[list].filter((other) => other !== name) });
    await giveUpAccess(origins);
  };
  const allow = () => {
    byId("site").focus();
    chrome.permissions.request({ origins });
  };
  const lack = element(
    "span",
    { hidden: await chrome.permissions.contains({ origins }) },
    " The browser does not let Cutline in. ",
    element("button", { onclick: allow, ariaLabel: `Allow ${name}` }, "Allow"),
  );
  return element(
    "li",
    {},
    origins[0].includes("*.") ? `${name} and its subdomains ` : `${name} `,
    element("button", { onclick: remove, ariaLabel: `Remove ${name}` }, "Remove"),
    lack,
  );
}

/**
 * Its outcome stands right below the form, until the form is used again.
 * @param {string} id
 * @param {() => Promise<string>} act
 */
function answerForm(id, act) {
  const outcome = byId(`${id}-outcome`);
  byId(id).addEventListener("input", () => outcome.replaceChildren());
  onSubmit(id, async () => {
    outcome.replaceChildren();
    outcome.textContent = await act().catch(messageOf);
    outcome.scrollIntoView({ block: "nearest" });
  });
}

async function showConnection() {
  const check = ++latestCheck;
  const status = await connectionStatus();
  if (check === latestCheck) say(status);
}

for (const input of inputs) {
  input.addEventListener("change", async () => {
    const value = input.type === "radio" ? JSON.parse(input.value) : input.checked;
    const needsAccess = input.name === "everywhere" && value;
    if (needsAccess && !(await chrome.permissions.request(ALL_SITES))) return render();
    await saveSettings({ [input.name]: value });
  });
}

byId("access").addEventListener("change", () => {
  const { checked } = byId("access");
  (checked ? chrome.permissions.request(ALL_SITES) : giveUpAccess(ALL_SITES.origins)).finally(
    render,
  );
});

// An entry that names no site is saved as it is, to be shown and corrected.
byId("unkept").addEventListener("input", () => {
  isTyping = true;
  const entries = byId("unkept").value.match(/[^\s,;]+/g) ?? [];
  saveSettings({ unkeptSites: entries.map((entry) => hostOf(entry) || entry) });
});

byId("unkept").addEventListener("blur", () => (isTyping = false));

answerForm("adding", async () => {
  const site = hostOf(byId("site").value);
  if (!site) return "That is not the name of a site.";
  if (!(await alwaysAnnotate("sites", site)))
    return `Not added, since access to ${site} was denied.`;
  byId("site").value = "";
  return "";
});

answerForm("pairing", async () => {
  const pairing = parsePairingCode(byId("code").value);
  if (!pairing) return "That is not a whole pairing code. Copy all of its line again.";
  await verifyDaemon(pairing);
  await savePairing(pairing);
  byId("code").value = "";
  await showConnection();
  return "Paired.";
});

for (const event of [
  chrome.storage.onChanged,
  chrome.permissions.onAdded,
  chrome.permissions.onRemoved,
]) {
  event.addListener(render);
}
addEventListener("focus", showConnection);
await render();
await showConnection();
