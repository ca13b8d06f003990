// Carrying out the user's command in a tab.

// The access that a click or a key grants can reach the page a moment after our script does.
const DELAYS_MS = [0, 50, 150, 400];

export const CONTENT_SCRIPTS = [
  "shared/errors",
  "content/isolated",
  "content/collector",
  "content/scan",
  "content/connection",
  "content/visibility",
  "content/pixels",
  "content/screen",
  "content/pointing",
  "content/quotes",
  "content/overlay",
  "content/readout",
  "content/annotation",
  "content/watcher",
  "content/describer",
  "content/schedule",
  "content/annotator",
  "content/keep-button",
  "content/card-frame",
  "content/guest-card",
  "content/view",
  "content/listing",
  "content/main",
].map((name) => `/${name}.js`);

/**
 * @param {number} tabId
 * @param {number | undefined} frameId Undefined for every frame that the browser lets us into.
 * @param {Command | {toggle: true}} command
 */
async function tell(tabId, frameId, command) {
  const isOn = await enter(tabId, frameId).catch(() => askWelcomePage(tabId));
  const given = "toggle" in command ? { annotate: !isOn } : command;
  await chrome.tabs.sendMessage(tabId, { command: given }, { frameId });
}

/**
 * @param {number} tabId
 * @param {number | undefined} frameId
 * @returns {Promise<boolean>} Whether the page is annotated. A frame that came later follows it.
 */
async function enter(tabId, frameId) {
  // A frame needs the frames around it, to learn where it is on the screen.
  const frames = await chrome.scripting.executeScript({
    target: { tabId, allFrames: frameId !== 0 },
    func: () => ({
      isLoaded: "collectSnapshot" in globalThis,
      isOn: Boolean(globalThis.isAnnotating?.()),
    }),
    injectImmediately: true,
  });
  const reached = frames.filter((frame) => frame?.result);
  if (!reached.some((frame) => frame.frameId === (frameId ?? 0))) throw new Error("no access");
  const load = (/** @type {number} */ id) =>
    chrome.scripting.executeScript({
      target: { tabId, frameIds: [id] },
      files: CONTENT_SCRIPTS,
      injectImmediately: true,
    });
  // Advertising frames come and go.
  await Promise.allSettled(reached.filter((f) => !f.result?.isLoaded).map((f) => load(f.frameId)));
  return reached.some((frame) => frame.frameId === 0 && frame.result?.isOn);
}

/**
 * No script can be put into a page of our own, so that one loads them itself.
 * @param {number} tabId
 * @returns {Promise<boolean>}
 */
async function askWelcomePage(tabId) {
  const isOn = await chrome.tabs.sendMessage(tabId, { isWelcomeOn: true });
  if (typeof isOn !== "boolean") throw new Error("no access");
  return isOn;
}

/**
 * @param {number} tabId
 * @param {string} problem Empty if there is none.
 */
export async function showOnButton(tabId, problem) {
  // What is set for a tab, even if empty, hides what the outbox shows for all.
  const titles = await Promise.all([{ tabId }, {}].map((tab) => chrome.action.getTitle(tab)));
  if (!problem && titles[0] === titles[1]) return;
  const inherited = /** @type {string} */ (/** @type {unknown} */ (null));
  await chrome.action.setBadgeText({ tabId, text: problem ? "!" : inherited });
  await chrome.action.setTitle({ tabId, title: problem });
}

/**
 * @param {chrome.tabs.Tab | undefined} tab
 * @param {number | undefined} frameId
 * @param {Command | {toggle: true}} command
 * @returns {Promise<boolean>} Whether the browser let it through.
 */
export async function run(tab, frameId, command) {
  if (tab?.id === undefined) return false;
  let isTold = false;
  for (const delay of DELAYS_MS) {
    await new Promise((resolve) => setTimeout(resolve, delay));
    isTold = await tell(tab.id, frameId, command).then(
      () => true,
      () => false,
    );
    if (isTold) break;
  }
  await showOnButton(tab.id, isTold ? "" : "The browser does not let Cutline read this page");
  return isTold;
}

/**
 * @param {chrome.tabs.Tab | undefined} tab
 * @param {{frameId?: number, srcUrl?: string, targetElementId?: number}} click
 */
export async function describeClicked(tab, { frameId = 0, srcUrl = "", targetElementId }) {
  if (await run(tab, frameId, { describe: { address: srcUrl, targetElementId } })) return;
  // A click gives no access to a frame from another site, but the page can be photographed.
  if (frameId) await run(tab, 0, { describe: { address: "", isFrame: true } });
}
