// What can be seen on the screen, and taking pixels from there.

/* exported isInPlainView, isUncoveredAt, capturePixels, liftParts, whileInView */

/** @param {Element} element */
function rectOnScreen(element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const { clientWidth } = document.documentElement;
  const [x, y] = [Math.max(left, 0), Math.max(top, 0)];
  return new DOMRect(x, y, Math.min(right, clientWidth) - x, Math.min(bottom, innerHeight) - y);
}

/**
 * Whether a point shows the element: it is not clipped there, nor behind a dialog or a banner.
 * @param {Element} element
 * @param {number} x
 * @param {number} y
 */
function isUncoveredAt(element, x, y) {
  const stack = /** @type {Document | ShadowRoot} */ (element.getRootNode()).elementsFromPoint(
    x,
    y,
  );
  // An element that takes no clicks is not in the stack, but its parent is.
  const takesClicks = getComputedStyle(element).pointerEvents !== "none";
  const depth = stack.findIndex((other) =>
    takesClicks ? element.contains(other) : other.contains(element),
  );
  /** @param {Element} cover */
  const isSeeThrough = (cover) => {
    const { backgroundColor, backgroundImage, opacity } = getComputedStyle(cover);
    const paints = cover.matches("img, iframe, video, canvas") || backgroundImage.includes("url(");
    return opacity === "0" || (!paints && /(?:, | \/ )0(\.[0-4]\d*)?\)$/.test(backgroundColor));
  };
  return depth >= 0 && stack.slice(0, depth).every(isSeeThrough);
}

/**
 * Whether a screenshot would show most of the element, or of a part of it.
 * @param {Element} element
 * @param {DOMRect} [part]
 */
function isInPlainView(element, part) {
  const [whole, seen] = [element.getBoundingClientRect(), part ?? rectOnScreen(element)];
  const mostPossible = Math.min(whole.width, innerWidth) * Math.min(whole.height, innerHeight);
  if (seen.width < 1 || seen.height < 1) return false;
  if (!part && seen.width * seen.height < 0.8 * mostPossible) return false;
  return [0.2, 0.5, 0.8].every((share) =>
    isUncoveredAt(element, seen.x + seen.width * share, seen.y + seen.height * share),
  );
}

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
    const isWhole = Math.min(x, y, innerWidth - x - box[2], innerHeight - y - box[3]) > -2;
    const isScaled = Math.abs(outer.width - frame.offsetWidth) > 1;
    const isSeen = isWhole && !isScaled && isInPlainView(frame, new DOMRect(x, y, box[2], box[3]));
    return isSeen ? [x, y, box[2], box[3]] : null;
  };
  return { path: own, boxes: boxes.map(lift), width: innerWidth };
}

/**
 * @param {Element[]} elements All in plain view.
 * @returns {Promise<(Pixels | null)[] | "forbidden">}
 */
async function capturePixels(elements) {
  const before = elements.map(rectOnScreen);
  const boxes = before.map(({ x, y, width, height }) => [x, y, width, height]);
  /** @type {Captured} */
  const crops = await chrome.runtime.sendMessage({
    capture: { path: framePath(), boxes, width: innerWidth },
  });
  if (crops === "forbidden") return crops;
  return elements.map((element, n) => {
    const [content, seen, now] = [crops[n], before[n], rectOnScreen(element)];
    // If the page has moved meanwhile, the crop shows something else.
    const hasMoved = seen.x !== now.x || seen.y !== now.y || seen.height !== now.height;
    if (!content || hasMoved || !isInPlainView(element)) return null;
    const then = element.getBoundingClientRect();
    const place = () => {
      const box = element.getBoundingClientRect();
      const [across, down] = [box.width / then.width, box.height / then.height];
      const [x, y] = [box.x + (seen.x - then.x) * across, box.y + (seen.y - then.y) * down];
      return new DOMRect(x, y, seen.width * across, seen.height * down);
    };
    return { content, place };
  });
}

/**
 * Brings an element into view for as long as some work takes.
 * @template T
 * @param {Element} element
 * @param {() => Promise<T>} work
 */
async function whileInView(element, work) {
  /** @type {[Element, ScrollToOptions][]} */
  const positions = [];
  for (let box = /** @type {Node | null} */ (element); box;) {
    if (box instanceof Element) {
      positions.push([box, { left: box.scrollLeft, top: box.scrollTop, behavior: "instant" }]);
    }
    box = box instanceof ShadowRoot ? box.host : box.parentNode;
  }
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  try {
    return await work();
  } finally {
    for (const [box, position] of positions) box.scrollTo(position);
  }
}
