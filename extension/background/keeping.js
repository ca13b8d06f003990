// Which images go into the library.

import { Refusal } from "../shared/daemon.js";
import { loadSettings, siteOf } from "../shared/settings.js";

/**
 * @param {Errand} errand
 * @param {chrome.runtime.MessageSender | undefined} sender
 * @returns {Promise<string | undefined>} The page's address, if its image goes into the library.
 */
export async function addressToKeep({ keep, body }, sender) {
  if (!body.images) return undefined;
  if (!sender?.tab || sender.tab.incognito) {
    if (keep) throw new Refusal("Nothing is kept from a private window.", 403);
    return undefined;
  }
  const address = sender.tab.url ?? sender.url ?? "";
  const { keepAll, keepingPaused, unkeptSites } = await loadSettings();
  const sites = [address, sender.url ?? ""].map((url) => `.${siteOf(url)}`);
  const isExcluded = unkeptSites.some((unkept) => sites.some((s) => s.endsWith(`.${unkept}`)));
  return keep || (keepAll && !keepingPaused && !isExcluded) ? address : undefined;
}
