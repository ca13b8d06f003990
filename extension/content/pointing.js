// Which picture a right-click meant. Chromium tells no position, and the pointer has since moved to
// the menu item. So until we hear clicks ourselves, we go by the focus or the caret that it left.

/* exported traceOf, clickedPicture */

const SMALLEST_RIVAL = 80;

/**
 * Ask at once, before the page moves on.
 * @param {Click} click
 * @param {DOMRect | null} point Of the click, if we heard it.
 * @returns {Trace}
 */
function traceOf({ targetElementId, isFrame }, point) {
  const focused = deepest((root) => root.activeElement);
  if (isFrame) {
    // A click into a frame gives it the focus.
    const frame = focused?.matches("iframe") ? focused : document.querySelector("iframe:hover");
    return { targets: frame ? [frame] : [], isSure: true };
  }
  if (point) return { point, targets: [], isSure: true };
  if (targetElementId !== undefined) {
    const target = browser.menus.getTargetElement(targetElementId);
    return { targets: target ? [target] : [], isSure: true };
  }
  if (focused?.matches("a, button, canvas, video")) return { targets: [focused], isSure: true };
  const hovered = deepest((root) => [...root.querySelectorAll(":hover")].at(-1));
  return { targets: besideCaret(), hovered, isSure: false };
}

/** @param {(root: Document | ShadowRoot) => Element | null | undefined} find */
function deepest(find) {
  let last;
  /** @type {Document | ShadowRoot | null} */
  let root = document;
  for (let found; root && (found = find(root)); root = shadowRootOf(found)) last = found;
  return last;
}

/** @returns {Element[]} */
function besideCaret() {
  const { anchorNode: node, anchorOffset: offset = 0, type } = getSelection() ?? {};
  if (type !== "Caret" || !node) return [];
  const beside = [node.childNodes[offset - 1], node.childNodes[offset]];
  const elements = beside.filter((one) => one instanceof Element);
  const holder = node instanceof Element ? node : node.parentElement;
  return elements.length || !holder ? elements : [holder];
}

/**
 * @param {Scan} scan
 * @param {Trace} trace
 * @param {string} address That of the image, if the browser saw one. Several may share it.
 */
function clickedPicture({ snapshot, elements }, trace, address) {
  const seen = elements.filter((element) => isolated(() => sightOf(element)));
  const named = elements.filter(
    (element, n) =>
      address &&
      (snapshot.pictures[n].url === address || ("src" in element && element.src === address)),
  );
  const pool = named.length ? named : elements;
  const inSight = pool.filter((element) => seen.includes(element));
  const chosen = traced(trace, pool, inSight) ?? (named.length ? (inSight[0] ?? named[0]) : null);
  if (!chosen) return undefined;
  // A transparent slide takes the clicks of the one that shows through it.
  return seen.includes(chosen) ? chosen : (bestFit(seen, chosen) ?? chosen);
}

/** @param {Trace} trace @param {Element[]} all @param {Element[]} seen */
function traced({ point, targets, hovered, isSure }, all, seen) {
  if (point) {
    const under = seen.filter((one) => areaOf(overlapOf(one.getBoundingClientRect(), point)));
    const sizeOf = (/** @type {Element} */ one) => areaOf(one.getBoundingClientRect());
    return under.toSorted((first, second) => sizeOf(first) - sizeOf(second))[0];
  }
  const pictureAt = (/** @type {Element} */ target) =>
    all.includes(target) ? target : bestFit(seen, target);
  // A click on what cannot be selected leaves the caret where it was.
  const traceless = seen.filter(
    (one) =>
      !isSure &&
      !one.matches("img") &&
      one.clientHeight >= SMALLEST_RIVAL &&
      getComputedStyle(one).userSelect === "none",
  );
  const possible = new Set([...targets.flatMap((one) => pictureAt(one) ?? []), ...traceless]);
  if (possible.size) return possible.size === 1 ? [...possible][0] : undefined;
  return hovered && (!targets.length || seen.length === 1) ? pictureAt(hovered) : undefined;
}

/** @param {Element[]} pictures @param {Element} target */
function bestFit(pictures, target) {
  const [best, next] = pictures
    .map((element) => ({ element, fit: fitOf(element, target) }))
    .sort((first, second) => second.fit - first.fit);
  if (!best?.fit) return undefined;
  // A cover over several pictures alike says nothing of which was meant.
  const isClear = !next || next.fit < 0.7 * best.fit || fitOf(best.element, next.element) > 0.8;
  return isClear ? best.element : undefined;
}

/**
 * How much of their union two boxes share; 0 unless the target lies on the picture or is its frame.
 * @param {Element} picture
 * @param {Element} target
 */
function fitOf(picture, target) {
  const [own, whole] = [picture.getBoundingClientRect(), target.getBoundingClientRect()];
  const shared = areaOf(overlapOf(own, whole));
  const union = areaOf(own) + areaOf(whole) - shared;
  return shared && shared >= 0.25 * areaOf(whole) ? shared / union : 0;
}
