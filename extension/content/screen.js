// Taking pixels from the screen.

/* exported capturePixels, liftParts, whileInView */

// So much more of a picture, or a picture so much clearer, is worth another screenshot.
const BETTER_SIGHT = 0.1;
const FADING_MS = 1200;
const GLANCE_MS = 100;

/** This frame's place among its parent's frames, after its parent's place, and so on. */
function framePath() {
  const path = [];
  for (let frame = /** @type {Window} */ (window); frame !== frame.parent; frame = frame.parent) {
    let place = 0;
    while (place < frame.parent.length && frame.parent[place] !== frame) place++;
    path.unshift(place);
  }
  return path;
}

/** @param {number} place Among this frame's frames. */
function frameElementAt(place) {
  return [...document.querySelectorAll("iframe")].find((f) => f.contentWindow === window[place]);
}

/**
 * @param {ScreenParts} parts
 * @returns {ScreenParts | null} Them as parts of this frame, if they are those of a child of it.
 */
function liftParts({ path, boxes }) {
  const own = framePath();
  if (String(own) !== String(path.slice(0, -1))) return null;
  const frame = frameElementAt(path[path.length - 1]);
  /** @type {(box: Box | null) => Box | null} */
  const lift = (box) => {
    if (!box || !frame) return null;
    const outer = frame.getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(frame);
    const x = outer.x + frame.clientLeft + parseFloat(paddingLeft) + box[0];
    const y = outer.y + frame.clientTop + parseFloat(paddingTop) + box[1];
    const [rect, sight] = [new DOMRect(x, y, box[2], box[3]), sightOf(frame)];
    const isWhole = sight && areaOf(overlapOf(sight.part, rect)) > 0.98 * areaOf(rect);
    const isScaled = Math.abs(outer.width - frame.offsetWidth) > 1;
    return isWhole && !isScaled ? [x, y, box[2], box[3]] : null;
  };
  return { path: own, boxes: boxes.map(lift), width: innerWidth };
}

/**
 * @param {Element[]} elements
 * @returns {Promise<(Pixels | Obstacle)[]>}
 */
async function capturePixels(elements) {
  const sights = elements.map((element) => isolated(() => sightOf(element)));
  const boxes = sights.map((sight) => {
    if (document.hidden || !isInPlainView(sight)) return null;
    return [sight.part.x, sight.part.y, sight.part.width, sight.part.height];
  });
  const capture = { path: framePath(), boxes, width: innerWidth };
  /** @type {Captured} */
  const crops = boxes.some(Boolean)
    ? await chrome.runtime.sendMessage({ capture }).catch(() => [])
    : [];
  return elements.map((element, n) => {
    if (crops === "forbidden") return crops;
    const [content, sight] = [crops[n], sights[n]];
    // If the page has moved or faded meanwhile, the crop shows something else.
    if (!content || !sight || !isSameSight(sight, sightOf(element))) return "out of view";
    const [seen, then] = [sight.part, element.getBoundingClientRect()];
    const place = () => {
      const box = element.getBoundingClientRect();
      const [across, down] = [box.width / then.width, box.height / then.height];
      const [x, y] = [box.x + (seen.x - then.x) * across, box.y + (seen.y - then.y) * down];
      return new DOMRect(x, y, seen.width * across, seen.height * down);
    };
    const isOutdated = (/** @type {Sight} */ { share, clarity }) =>
      share * clarity > sight.share * sight.clarity + BETTER_SIGHT;
    return { content, place, isOutdated, isScreenshot: true };
  });
}

/** @param {Sight | null} first @param {Sight | null} second */
function isSameSight(first, second) {
  return JSON.stringify(first) === JSON.stringify(second);
}

/**
 * Brings an element into view for as long as some work takes.
 * @template T
 * @param {Element} element
 * @param {() => Promise<T>} work
 */
async function whileInView(element, work) {
  const positions = layersOf(element).map(({ element: box }) => {
    return { box, left: box.scrollLeft, top: box.scrollTop };
  });
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  try {
    // Many pages fade a picture in when it is scrolled to.
    for (let waited = 0; waited < FADING_MS; waited += GLANCE_MS) {
      const sight = sightOf(element);
      await new Promise((resolve) => setTimeout(resolve, GLANCE_MS));
      if (isInPlainView(sight) && isSameSight(sight, sightOf(element))) break;
    }
    return await work();
  } finally {
    for (const { box, left, top } of positions) box.scrollTo({ left, top, behavior: "instant" });
  }
}
