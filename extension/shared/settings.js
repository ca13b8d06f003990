// What the user has chosen.

/** @type {Settings} */
const DEFAULTS = {
  everywhere: false,
  sites: [],
  detail: "brief",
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
 * @param {string} text An address, or a site's name.
 * @returns {string} Such as "example.org", or nothing if the text names no site.
 */
export function siteOf(text) {
  const address = text.includes("://") ? text.trim() : `https://${text.trim()}`;
  const name = URL.canParse(address) ? new URL(address).hostname.replace(/^www\.|\.$/g, "") : "";
  return /^[\w.-]+$/.test(name) ? name : "";
}

/** @param {string} site */
export function patternOf(site) {
  return /^[\d.]+$/.test(site) ? `*://${site}/*` : `*://*.${site}/*`;
}

/**
 * Call it straight from a click, which the browser demands of a request for access.
 * @param {string} site
 */
export async function alwaysAnnotate(site) {
  if (!(await chrome.permissions.request({ origins: [patternOf(site)] }))) return false;
  await saveSettings({ sites: [...new Set([...(await loadSettings()).sites, site])] });
  return true;
}
