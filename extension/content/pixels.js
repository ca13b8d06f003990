// Reading an image's pixels from its element, where the browser allows it.
// The background never fetches an image, since a page could steer it to a private address.

/* exported readPixels */

// Enough to read a screenshot's text.
const LONGEST_SIDE = 1280;
// Up to this many pixels, an exact copy is as quick as a JPEG.
const SMALL = 100_000;
const MINIATURE_SIDE = 48;
const REDRAWN_SHARE = 0.002;
const REST_MS = 800;

/** @type {Set<string>} */
const originsWithoutCors = new Set();

/**
 * @param {Element} element
 * @param {Picture} picture
 * @returns {Promise<Pixels | null>} Null if only a screenshot can tell.
 */
async function readPixels(element, picture) {
  if (element instanceof HTMLCanvasElement) {
    return drawn(element, element, element.width, element.height);
  }
  if (element instanceof HTMLVideoElement) {
    const isShowing = element.played.length || !element.poster;
    return isShowing ? drawn(element, element, element.videoWidth, element.videoHeight) : null;
  }
  if (element instanceof HTMLImageElement) return readImage(element);
  return picture.kind === "background" ? readBackground(element, picture.url) : null;
}

/** @param {HTMLImageElement} image */
async function readImage(image) {
  await image.decode().catch(() => "It may still be drawn.");
  const { naturalWidth, naturalHeight, currentSrc } = image;
  // A drawing, or a file that `srcset` chose, has more detail than its natural size says.
  const isDense = currentSrc !== image.src || /\.svg\b|^data:image\/svg/.test(currentSrc);
  const scale = isDense ? Math.max((image.width * devicePixelRatio) / naturalWidth, 1) : 1;
  const [width, height] = [naturalWidth * scale, naturalHeight * scale];
  const direct = drawn(image, image, width, height);
  if (direct || !currentSrc.startsWith("http")) return direct;

  // A server that allows it lets a second element read the file, mostly from the cache.
  const { origin } = new URL(currentSrc);
  if (originsWithoutCors.has(origin)) return null;
  const twin = await loaded(currentSrc, image.referrerPolicy);
  if (!twin) originsWithoutCors.add(origin);
  // Without cookies, the server may have sent a stand-in.
  const isSame = twin && Math.abs(twin.width / twin.height - width / height) < 0.02;
  return isSame && (isDense || twin.width === naturalWidth)
    ? drawn(twin, image, width, height)
    : null;
}

/**
 * Only from the page's own origin, since nothing tells whether the page itself got to load it.
 * @param {Element} element
 * @param {string} url
 */
async function readBackground(element, url) {
  const isOwn = url.startsWith("data:") || (URL.canParse(url) && new URL(url).origin === origin);
  // Any other size shows a part of the file, or tiles of it.
  const isWhole = /cover|contain/.test(getComputedStyle(element).backgroundSize);
  const image = isOwn && isWhole ? await loaded(url, "") : null;
  return image && drawn(image, element, image.naturalWidth, image.naturalHeight);
}

/** @param {string} src @param {string} referrerPolicy */
async function loaded(src, referrerPolicy) {
  const image = Object.assign(new Image(), { crossOrigin: "anonymous", referrerPolicy, src });
  const timeout = new Promise((_, reject) => setTimeout(reject, 3000));
  return Promise.race([image.decode(), timeout]).then(
    () => image,
    () => null,
  );
}

/**
 * @param {HTMLImageElement | HTMLCanvasElement | HTMLVideoElement} source
 * @param {Element} element The one that shows it.
 * @param {number} width
 * @param {number} height
 * @returns {Pixels | null} Null if the source is empty, or from another origin.
 */
function drawn(source, element, width, height) {
  const scale = Math.min(LONGEST_SIDE / Math.max(width, height), 1);
  const canvas = document.createElement("canvas");
  canvas.width = Math.ceil(width * scale);
  canvas.height = Math.ceil(height * scale);
  const context = canvas.getContext("2d", { willReadFrequently: true });
  if (!context || !canvas.width || !canvas.height) return null;
  try {
    context.imageSmoothingQuality = "high";
    context.drawImage(source, 0, 0, canvas.width, canvas.height);
    if (!(source instanceof HTMLImageElement) && isEmpty(context)) return null;
    context.globalCompositeOperation = "destination-over";
    for (const colour of backgroundColours(element)) {
      context.fillStyle = colour;
      context.fillRect(0, 0, canvas.width, canvas.height);
    }
    const type = canvas.width * canvas.height <= SMALL ? "image/png" : "image/jpeg";
    const content = canvas.toDataURL(type, 0.92).split(",")[1];
    const isOutdated = source instanceof HTMLImageElement ? () => false : redrawTest(source);
    return { content, place: () => paintedRect(element, width, height), isOutdated };
  } catch {
    return null;
  }
}

/**
 * No event tells of a redraw. What never comes to rest keeps its description, or it would have none.
 * @param {HTMLCanvasElement | HTMLVideoElement} source
 * @returns {() => boolean} Whether it has come to rest on another picture.
 */
function redrawTest(source) {
  const described = miniatureOf(source);
  let [latest, seenAt] = [described, 0];
  return () => {
    if (Date.now() - seenAt < REST_MS) return false;
    const before = latest;
    [latest, seenAt] = [miniatureOf(source), Date.now()];
    const differing = latest.filter((value, n) => Math.abs(value - described[n]) > 12).length;
    const isOther = !latest.length || differing > REDRAWN_SHARE * latest.length;
    return isOther && String(latest) === String(before);
  };
}

/**
 * @param {HTMLCanvasElement | HTMLVideoElement} source
 * @returns {number[]} Empty once the page has drawn on it what we may not read.
 */
function miniatureOf(source) {
  const [width, height] = [MINIATURE_SIDE, MINIATURE_SIDE];
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  try {
    if (context) context.imageSmoothingQuality = "medium";
    context?.drawImage(source, 0, 0, width, height);
    return Array.from(context?.getImageData(0, 0, width, height).data ?? []);
  } catch {
    return [];
  }
}

/**
 * A WebGL canvas reads back like this, with no error.
 * @param {CanvasRenderingContext2D} context
 */
function isEmpty(context) {
  const { data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
  for (let n = 0; n < data.length; n += 4) {
    if (data[n] || data[n + 1] || data[n + 2] || data[n + 3] !== data[3]) return false;
  }
  return true;
}

/**
 * What shows through a transparent image, from the nearest layer to the farthest.
 * @param {Element} element
 */
function backgroundColours(element) {
  const colours = [];
  for (const { style } of layersOf(element)) {
    const { backgroundColor } = style;
    if (backgroundColor.startsWith("rgb(")) return [...colours, backgroundColor];
    if (backgroundColor !== "rgba(0, 0, 0, 0)") colours.push(backgroundColor);
  }
  const { colorScheme } = getComputedStyle(document.documentElement);
  const prefersDark = matchMedia("(prefers-color-scheme: dark)").matches;
  const isDark = colorScheme.includes("dark") && (prefersDark || !colorScheme.includes("light"));
  return [...colours, isDark ? "#121212" : "#fff"];
}

/**
 * Where an element's whole image lies on the screen, which under `object-fit` is not its box.
 * @param {Element} element
 * @param {number} naturalWidth
 * @param {number} naturalHeight
 */
function paintedRect(element, naturalWidth, naturalHeight) {
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  const [fit, position] = element.matches("img, video, canvas")
    ? [style.objectFit, style.objectPosition]
    : [/cover|contain/.exec(style.backgroundSize)?.[0] ?? "", style.backgroundPosition];
  const ratios = [box.width / naturalWidth, box.height / naturalHeight];
  /** @type {Record<string, number | undefined>} */
  const scales = { cover: Math.max(...ratios), contain: Math.min(...ratios), none: 1 };
  const scale = fit === "scale-down" ? Math.min(...ratios, 1) : scales[fit];
  if (!scale) return box;
  const [width, height] = [naturalWidth * scale, naturalHeight * scale];
  const [x, y] = [box.width - width, box.height - height].map((spare, axis) => {
    const offset = position.split(/,? /)[axis] ?? "";
    return (parseFloat(offset) || 0) * (offset.endsWith("%") ? spare / 100 : 1);
  });
  return new DOMRect(box.x + x, box.y + y, width, height);
}
