// What the user has chosen.

/** @type {Settings} */
const DEFAULTS = {
  everywhere: false,
  sites: [],
  hosts: [],
  detail: "brief",
  sentences: true,
  menuOnImagesOnly: false,
  keepAll: false,
  keepingPaused: false,
  unkeptSites: [],
};

export const ALL_SITES = { origins: ["<all_urls>"] };

export async function loadSettings() {
  return /** @type {Settings} */ (await chrome.storage.local.get({ ...DEFAULTS }));
}

/** @param {Partial<Settings>} changes */
export function saveSettings(changes) {
  return chrome.storage.local.set(changes);
}

/**
 * @param {string} text An address, or a name with or without "*." before it.
 * @returns {string} Such as "www.example.org", or nothing if the text names no site.
 */
export function hostOf(text) {
  const address = `https://${text.trim().replace(/^(\S*?:\/\/)?(\*?\.)?/, "")}`;
  const name = URL.canParse(address) ? new URL(address).hostname.replace(/\.$/, "") : "";
  return /^(\w[\w.-]*|\[[\da-f:]+\])$/.test(name) ? name : "";
}

/**
 * @param {string} address
 * @param {string} site It stands for its subdomains too, and for itself without "www.".
 */
export function isOnSite(address, site) {
  return `.${hostOf(address)}`.endsWith(`.${site.replace(/^www\./, "")}`);
}

/** @param {SiteList} list @param {string} name */
export function patternOf(list, name) {
  return list === "hosts" || /^[\d.]+$|^\[/.test(name) ? `*://${name}/*` : `*://*.${name}/*`;
}

/** @param {Settings} settings @returns {string[]} Of the sites that are always annotated. */
export function patternsOf({ sites, hosts }) {
  return [...sites.map((s) => patternOf("sites", s)), ...hosts.map((h) => patternOf("hosts", h))];
}

/**
 * Chromium also takes back every narrower pattern, so those that are still wanted are asked for anew.
 * @param {string[]} origins
 */
export async function giveUpAccess(origins) {
  await chrome.permissions.remove({ origins });
  const wanted = { origins: patternsOf(await loadSettings()) };
  if (!wanted.origins.length || (await chrome.permissions.contains(wanted))) return;
  await chrome.permissions.request(wanted).catch(() => "The settings offer it again.");
}

/**
 * Call it straight from a click, which the browser demands of a request for access.
 * @param {SiteList} list
 * @param {string} name
 */
export async function alwaysAnnotate(list, name) {
  if (!(await chrome.permissions.request({ origins: [patternOf(list, name)] }))) return false;
  await saveSettings({ [list]: [...new Set([...(await loadSettings())[list], name])] });
  return true;
}
