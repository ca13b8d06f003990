// Screenshots, for the images that a page may show but not read. A frame gets only its own parts.

// Chromium refuses more than two captures a second.
const SPACING_MS = 550;
const LONGEST_SIDE = 1280;

/** @type {Promise<unknown>} */
let turn = Promise.resolve();

/** @param {number} milliseconds */
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/**
 * @param {number} tabId
 * @param {ScreenParts} parts
 * @returns {Promise<Captured>}
 */
export function capture(tabId, parts) {
  const taken = turn.then(() => captureIfActive(tabId, parts)).catch(() => []);
  turn = taken.then((result) => pause(result === "forbidden" || !result.length ? 0 : SPACING_MS));
  return taken;
}

/**
 * @param {number} tabId
 * @param {ScreenParts} parts
 * @returns {Promise<Captured>}
 */
async function captureIfActive(tabId, parts) {
  const { active, windowId } = await chrome.tabs.get(tabId);
  if (!active) return [];
  const before = await inTopFrame(tabId, parts);
  let screenshot;
  try {
    await Promise.race([chrome.tabs.sendMessage(tabId, { veil: true }), pause(1000)]);
    screenshot = await chrome.tabs.captureVisibleTab(windowId, { format: "png" });
  } catch (error) {
    // Without the permission, Firefox has no such function at all.
    return /permission|not a function/i.test(String(error)) ? "forbidden" : [];
  } finally {
    await chrome.tabs.sendMessage(tabId, { veil: false });
  }
  // The call takes whichever tab is in front, and another tab's picture must not reach this one.
  if (!(await chrome.tabs.get(tabId)).active) return [];
  const after = await inTopFrame(tabId, parts);
  const screen = await createImageBitmap(await (await fetch(screenshot)).blob());
  const crops = before.boxes.map((box, n) =>
    box && String(box) === String(after.boxes[n]) ? crop(screen, box, before.width) : null,
  );
  return Promise.all(crops).finally(() => screen.close());
}

/**
 * Each frame around the asking one says where its child is.
 * @param {number} tabId
 * @param {ScreenParts} parts
 * @returns {Promise<ScreenParts>}
 */
async function inTopFrame(tabId, parts) {
  while (parts.path.length) parts = await chrome.tabs.sendMessage(tabId, { lift: parts });
  return parts;
}

/**
 * @param {ImageBitmap} screen
 * @param {Box} box
 * @param {number} viewportWidth
 */
async function crop(screen, box, viewportWidth) {
  const [x, y, width, height] = box.map((length) => (length * screen.width) / viewportWidth);
  const scale = Math.min(LONGEST_SIDE / Math.max(width, height), 1);
  const canvas = new OffscreenCanvas(Math.ceil(width * scale), Math.ceil(height * scale));
  canvas
    .getContext("2d")
    ?.drawImage(screen, x, y, width, height, 0, 0, canvas.width, canvas.height);
  const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
  const reader = new FileReader();
  await new Promise((onload) => Object.assign(reader, { onload }).readAsDataURL(blob));
  return String(reader.result).split(",")[1];
}
