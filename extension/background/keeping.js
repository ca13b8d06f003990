// Which images go into the library.

import { isOnSite, loadSettings } from "../shared/settings.js";
import { keep, keptState } from "./outbox.js";

/**
 * @param {RelayedRequest} request
 * @param {chrome.runtime.MessageSender | undefined} sender
 * @returns {Promise<string | undefined>} The page's address, if its image is to be kept unasked.
 */
export async function addressToKeep({ body }, sender) {
  if (!body.images || !sender?.tab || sender.tab.incognito) return undefined;
  const address = sender.tab.url ?? sender.url ?? "";
  const { keepAll, keepingPaused, unkeptSites } = await loadSettings();
  const isExcluded = [address, sender.url ?? "", sender.origin ?? ""].some((url) =>
    unkeptSites.some((site) => isOnSite(url, site)),
  );
  return keepAll && !keepingPaused && !isExcluded ? address : undefined;
}

/**
 * @param {{keep?: KeepRequest, isKept: KeepRequest}} message From a card's page.
 * @param {chrome.runtime.MessageSender} sender
 * @returns {Promise<KeptState | null>}
 */
export async function answerKeepButton(message, { tab, frameId }) {
  if (tab?.incognito) {
    const problem = "Nothing is kept from a private window.";
    return message.keep ? { state: "refused", problem } : null;
  }
  const request = message.keep ?? message.isKept;
  // The tab may show the next page already, but a frame cannot know the address of its own.
  if (frameId && tab?.url) Object.assign(request, { source: tab.url, title: tab.title });
  return message.keep ? keep(request) : keptState(request);
}
