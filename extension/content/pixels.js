// Reading an image's pixels: from the element where the browser allows it, else from the screen.
// The background never fetches an image, since a page could steer it to a private address.

/* exported readPixels, capturePixels, isInPlainView, paintedRect */

// The daemon reduces every image to this size.
const LONGEST_SIDE = 448;

/**
 * @param {CanvasImageSource} source
 * @param {DOMRect} part In the source's pixels.
 * @returns {string | null} A PNG in base64, or null if the source is empty or from another origin.
 */
function encodePart(source, { x, y, width, height }) {
  const scale = Math.min(LONGEST_SIDE / Math.max(width, height), 1);
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context || !canvas.width || !canvas.height) return null;
  try {
    context.imageSmoothingQuality = "high";
    context.drawImage(source, x, y, width, height, 0, 0, canvas.width, canvas.height);
    // A WebGL canvas reads back empty, with no error.
    if (!context.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)) return null;
    return canvas.toDataURL("image/png").split(",")[1];
  } catch {
    return null;
  }
}

/**
 * Where an element's whole image lies on the screen, which under `object-fit` is not its box.
 * @param {Element} element
 */
function paintedRect(element) {
  const box = element.getBoundingClientRect();
  if (!(element instanceof HTMLImageElement) || !element.naturalWidth) return box;
  const { objectFit, objectPosition } = getComputedStyle(element);
  const ratios = [box.width / element.naturalWidth, box.height / element.naturalHeight];
  /** @type {Record<string, number | undefined>} */
  const scales = { cover: Math.max(...ratios), contain: Math.min(...ratios), none: 1 };
  const scale = objectFit === "scale-down" ? Math.min(...ratios, 1) : scales[objectFit];
  if (!scale) return box;
  const [width, height] = [element.naturalWidth * scale, element.naturalHeight * scale];
  const [x, y] = [box.width - width, box.height - height].map((spare, axis) => {
    const position = objectPosition.split(" ")[axis] ?? "";
    return (parseFloat(position) || 0) * (position.endsWith("%") ? spare / 100 : 1);
  });
  return new DOMRect(box.x + x, box.y + y, width, height);
}

/**
 * @param {Element} element
 * @returns {Promise<string | null>} Null if only a screenshot can tell.
 */
async function readPixels(element) {
  if (element instanceof HTMLCanvasElement) {
    return encodePart(element, new DOMRect(0, 0, element.width, element.height));
  }
  if (element instanceof HTMLVideoElement) {
    return encodePart(element, new DOMRect(0, 0, element.videoWidth, element.videoHeight));
  }
  if (!(element instanceof HTMLImageElement) || !element.naturalWidth) return null;
  // A bitmap has the file's own size, which `naturalWidth` is not where `srcset` gives a density.
  const bitmap = await createImageBitmap(element).catch(() => null);
  const pixels = bitmap && encodePart(bitmap, new DOMRect(0, 0, bitmap.width, bitmap.height));
  bitmap?.close();
  return pixels;
}

/** @param {Element} element */
function rectOnScreen(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const { clientWidth } = document.documentElement;
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return new DOMRect(x, y, Math.min(right, clientWidth) - x, Math.min(bottom, innerHeight) - y);
}

/**
 * Whether a screenshot would show the element, and not a dialog or a banner in front of it.
 * @param {Element} element
 * @param {Element} ours The overlay, which is hidden for the screenshot.
 */
function isInPlainView(element, ours) {
  const [whole, seen] = [element.getBoundingClientRect(), rectOnScreen(element)];
  const mostPossible = Math.min(whole.width, innerWidth) * Math.min(whole.height, innerHeight);
  if (window !== top || seen.width <= 0 || seen.width * seen.height < 0.8 * mostPossible)
    return false;
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  /** @param {Element} cover */
  const isSeeThrough = (cover) => {
    const { backgroundColor, backgroundImage } = getComputedStyle(cover);
    const paints = cover.matches("img, iframe, video, canvas") || backgroundImage.includes("url(");
    return (
      cover === ours ||
      element.contains(cover) ||
      (!paints && /, 0(\.[0-4]\d*)?\)$/.test(backgroundColor))
    );
  };
  return [0.2, 0.5, 0.8].every((share) => {
    const stack = root.elementsFromPoint(seen.x + seen.width * share, seen.y + seen.height * share);
    const depth = stack.findIndex((other) => other.contains(element));
    return stack.slice(0, depth).every(isSeeThrough);
  });
}

/**
 * @param {Element[]} elements All in plain view.
 * @returns {Promise<({pixels: string | null, rect: DOMRect} | null)[]>} Each with the part of the
 *   screen that it was taken from.
 */
async function capturePixels(elements) {
  const before = elements.map(rectOnScreen);
  await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
  /** @type {string | null} */
  const capture = await chrome.runtime.sendMessage("capture");
  const after = elements.map(rectOnScreen);
  if (!capture) return elements.map(() => null);
  const bytes = Uint8Array.from(atob(capture.split(",")[1]), (letter) => letter.charCodeAt(0));
  const screen = await createImageBitmap(new Blob([bytes]));
  const scale = screen.width / innerWidth;
  const parts = before.map((rect, n) => {
    const { x, y, width, height } = rect;
    // If the page has moved meanwhile, the crop would show something else.
    if (x !== after[n].x || y !== after[n].y || height !== after[n].height) return null;
    const part = new DOMRect(x * scale, y * scale, width * scale, height * scale);
    return { pixels: encodePart(screen, part), rect };
  });
  screen.close();
  return parts;
}
