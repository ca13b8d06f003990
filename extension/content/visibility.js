// What can be seen of a picture now. Chips, screenshots, the keys and the panel all go by this.

/* exported sightOf, isInPlainView, shownAmong, openPopovers, layersOf, overlapOf, areaOf */

const FAINTEST = 0.05;
const PLAIN_SHARE = 0.7;
// A badge or a play button leaves the picture what it is.
const SMALLEST_COVER = 0.1;
const MOST_COVERS = 4;
// So much of a carousel's next slide may peek in.
const SLIVER = 48;

/** @type {Element[] | null} */
let popovers = null;

/** The page's own. They are sought once a task, since that walks the whole page. */
function openPopovers() {
  if (!popovers) queueMicrotask(() => (popovers = null));
  return (popovers ??= [...document.querySelectorAll(":popover-open:not([data-cutline])")]);
}

/** @param {DOMRect} rect */
function areaOf({ width, height }) {
  return width * height;
}

/** @param {DOMRect} first @param {DOMRect} second */
function overlapOf(first, second) {
  const [x, y] = [Math.max(first.left, second.left), Math.max(first.top, second.top)];
  const width = Math.min(first.right, second.right) - x;
  const height = Math.min(first.bottom, second.bottom) - y;
  return new DOMRect(x, y, Math.max(width, 0), Math.max(height, 0));
}

/**
 * @param {Element} element
 * @returns {Layer[]} It and the elements that it is drawn in, from the inside out.
 */
function layersOf(element) {
  const layers = [];
  for (let node = /** @type {Node | null} */ (element); node;) {
    if (node instanceof Element) layers.push({ element: node, style: getComputedStyle(node) });
    if (node instanceof ShadowRoot) node = node.host;
    else node = (node instanceof Element && node.assignedSlot) || node.parentNode;
  }
  return layers;
}

/** @param {Layer[]} layers */
function opacityOf(layers) {
  return layers.reduce((product, { style }) => product * Number(style.opacity), 1);
}

/**
 * @param {Layer[]} layers
 * @returns {{rect: DOMRect, scrolls: boolean}[]} The boxes that cut off the innermost.
 */
function clipsOf([own, ...outer]) {
  const clips = [];
  let { position } = own.style;
  for (const { element, style } of outer) {
    if (position === "fixed" || element === document.body) break;
    if (position === "absolute" && style.position === "static") continue;
    ({ position } = style);
    if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display)) continue;
    const rect = element.getBoundingClientRect();
    if (style.overflowX === "visible") Object.assign(rect, { x: -1e7, width: 2e7 });
    if (style.overflowY === "visible") Object.assign(rect, { y: -1e7, height: 2e7 });
    clips.push({ rect, scrolls: /auto|scroll/.test(style.overflow) });
  }
  return clips;
}

/**
 * @param {Element} element
 * @returns {Sight | null} Null if none of it can be seen.
 */
function sightOf(element) {
  const box = element.getBoundingClientRect();
  const screen = new DOMRect(0, 0, document.documentElement.clientWidth, innerHeight);
  if (!areaOf(overlapOf(box, screen))) return null;
  const layers = layersOf(element);
  const opacity = opacityOf(layers);
  if (opacity < FAINTEST || layers[0].style.visibility !== "visible") return null;
  if (isBehindBackdrop(layers)) return null;

  const bounds = [box, screen, ...clipsOf(layers).map(({ rect }) => rect)];
  const most = Math.min(...bounds.map((b) => b.width)) * Math.min(...bounds.map((b) => b.height));
  const isBlurred = layers.some(({ style }) => /blur\((?!0px)/.test(style.filter));
  let part = bounds.reduce(overlapOf);
  for (let n = 0; n <= MOST_COVERS && Math.min(part.width, part.height) >= 1; n++) {
    const cover = coverOver(layers, part);
    if (!cover) return { part, share: areaOf(part) / most, clarity: opacity / (isBlurred ? 2 : 1) };
    part = largestBeside(cover, part);
  }
  return null;
}

/**
 * Whether a screenshot would show most of it.
 * @param {Sight | null | undefined} sight
 * @returns {sight is Sight}
 */
function isInPlainView(sight) {
  return (sight?.share ?? 0) >= PLAIN_SHARE;
}

/** @param {Layer[]} layers A popover's backdrop takes no clicks, so no point leads to it. */
function isBehindBackdrop(layers) {
  const open = openPopovers();
  const around = open.findLastIndex((popover) => layers.some((one) => one.element === popover));
  return open.slice(around + 1).some((one) => paints(getComputedStyle(one, "::backdrop"), 1));
}

/** @param {CSSStyleDeclaration} style @param {number} opacity */
function paints({ backgroundColor, backgroundImage, backdropFilter }, opacity) {
  const alpha = /(?:^rgba\(.*, | \/ )([\d.]+)\)$/.exec(backgroundColor)?.[1] ?? 1;
  const isFilled = backgroundImage.includes("url(") || backdropFilter.includes("blur");
  return opacity * (isFilled ? 1 : Number(alpha)) >= 0.5;
}

/**
 * @param {Layer[]} layers
 * @param {DOMRect} part
 * @returns {DOMRect | undefined} The box of something that hides the middle or a corner of it.
 */
function coverOver(layers, part) {
  const middle = elementsAbove(layers, part.x + part.width / 2, part.y + part.height / 2);
  if (!middle) return part;
  const inset = Math.min(2, part.width / 2, part.height / 2);
  // A corner may miss the element by being rounded.
  const atCorners = [part.left + inset, part.right - inset].flatMap((x) =>
    [part.top + inset, part.bottom - inset].flatMap((y) => elementsAbove(layers, x, y) ?? []),
  );
  const above = [...new Set([...middle, ...atCorners])];
  return above.find((other) => hides(other, part, layers))?.getBoundingClientRect();
}

/**
 * @param {Layer[]} layers
 * @param {number} x
 * @param {number} y
 * @returns {Element[] | null} Null if the element is not at that point, or is inert.
 */
function elementsAbove(layers, x, y) {
  const [{ element, style }] = layers;
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const stack = root.elementsFromPoint(x, y);
  const isAround = (/** @type {Element} */ other) => layers.some((one) => one.element === other);
  // An element that takes no clicks is not in the stack, but those around it are.
  const depth = stack.findIndex((other) =>
    style.pointerEvents === "none" ? isAround(other) : element.contains(other),
  );
  if (depth < 0) return null;
  /** @type {(other: Element) => Element[]} */
  const opened = (other) => {
    const inner = shadowRootOf(other);
    const parts = inner?.elementsFromPoint(x, y).filter((one) => one.getRootNode() === inner);
    return [other, ...(parts ?? []).flatMap(opened)];
  };
  const others = stack.slice(0, depth).filter((one) => !isAround(one));
  return others.filter((one) => !one.matches("[data-cutline]")).flatMap(opened);
}

/** @param {Element} cover @param {DOMRect} part @param {Layer[]} under The picture's. */
function hides(cover, part, under) {
  const layers = layersOf(cover);
  const [opacity, box] = [opacityOf(layers), cover.getBoundingClientRect()];
  const own = layers.filter(({ element }) => !under.some((one) => one.element === element));
  const isPinned = own.some(({ style }) => /fixed|sticky/.test(style.position));
  if (!isPinned && areaOf(overlapOf(box, part)) < SMALLEST_COVER * areaOf(part)) return false;
  // The words of a see-through header would be read as the picture's.
  const isBar = isPinned && box.height < innerHeight / 3 && cover.textContent?.trim();
  const isFilled = isBar || cover.matches("img, iframe, video, canvas");
  return isFilled ? opacity >= 0.5 : paints(layers[0].style, opacity);
}

/** @param {DOMRect} cover @param {DOMRect} part */
function largestBeside(cover, part) {
  const { x, y, width, height } = part;
  const { left, top, right, bottom } = overlapOf(cover, part);
  return [
    new DOMRect(x, bottom, width, Math.max(part.bottom - bottom, 0)),
    new DOMRect(x, y, width, top - y),
    new DOMRect(right, y, Math.max(part.right - right, 0), height),
    new DOMRect(x, y, left - x, height),
  ].reduce((best, rect) => (areaOf(rect) > areaOf(best) ? rect : best));
}

/**
 * Those that a reader would come upon by scrolling. It is the same wherever the page is scrolled to.
 * @template {{element: Element, sight: Sight | null}} T
 * @param {T[]} pictures
 */
function shownAmong(pictures) {
  const modal = document.querySelector("dialog:modal");
  const drawn = pictures.flatMap((picture, n) => {
    const layers = layersOf(picture.element);
    const isInert = modal && !layers.some(({ element }) => element === modal);
    if (isInert || !isReachable(layers)) return [];
    const rank = (picture.sight ? 2 : 0) + opacityOf(layers) + n / 1e6;
    return [{ picture, rank, box: picture.element.getBoundingClientRect() }];
  });
  // Of slides that are stacked in one place, one shows.
  const hidden = new Set();
  const downwards = drawn.toSorted((first, second) => first.box.top - second.box.top);
  for (const [n, one] of downwards.entries()) {
    for (let next = n + 1; downwards[next]?.box.top < one.box.bottom; next++) {
      const other = downwards[next];
      const larger = Math.max(areaOf(one.box), areaOf(other.box));
      if (areaOf(overlapOf(one.box, other.box)) <= larger / 2) continue;
      hidden.add(one.rank < other.rank ? one : other);
    }
  }
  return drawn.filter((one) => !hidden.has(one)).map(({ picture }) => picture);
}

/** @param {Layer[]} layers */
function isReachable(layers) {
  const [{ element }, ...outer] = layers;
  if (element.matches("audio") || !element.checkVisibility({ visibilityProperty: true })) {
    return false;
  }
  // What is transparent in the page's flow may be waiting to fade in. A layer over it is shut.
  const isShut = (/** @type {Layer} */ { style }) =>
    Number(style.opacity) < FAINTEST && /absolute|fixed/.test(style.position);
  if (outer.some(isShut)) return false;
  let part = element.getBoundingClientRect();
  const least = Math.min(SLIVER, part.width / 2, part.height / 2);
  for (const { rect, scrolls } of clipsOf(layers)) part = scrolls ? rect : overlapOf(part, rect);
  return (
    Math.min(part.width, part.height) > least &&
    (part.right + scrollX > 0 || document.dir === "rtl")
  );
}
