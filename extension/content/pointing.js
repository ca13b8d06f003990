// Which picture a right-click meant. Browsers tell no position, and of a covered one nothing.

/* exported clickedElement, clickedPicture */

/**
 * Ask at once, before the pointer moves on.
 * @param {Click} click
 * @returns {Element | null}
 */
function clickedElement({ targetElementId, isFrame }) {
  if (targetElementId !== undefined) return browser.menus.getTargetElement(targetElementId);
  if (isFrame) {
    // A click into a frame gives it the focus.
    const frame = document.activeElement;
    return frame instanceof HTMLIFrameElement ? frame : document.querySelector("iframe:hover");
  }
  let deepest = null;
  /** @type {Document | ShadowRoot | null} */
  let root = document;
  for (let found; root && (found = [...root.querySelectorAll(":hover")].at(-1));) {
    deepest = found;
    root = shadowRootOf(found);
  }
  return deepest;
}

/**
 * @param {Scan} scan
 * @param {Element | null} clicked
 * @param {string} address That of the image, if the browser saw one. Several may share it.
 */
function clickedPicture({ snapshot, elements }, clicked, address) {
  const named = elements.filter(
    (element, n) =>
      address &&
      (snapshot.pictures[n].url === address || ("src" in element && element.src === address)),
  );
  if (clicked && elements.includes(clicked) && (!named.length || named.includes(clicked)))
    return clicked;
  const target = clicked?.getBoundingClientRect() ?? new DOMRect(0, 0, innerWidth, innerHeight);
  const ranked = (named.length ? named : elements)
    .map((element) => ({ element, fit: fitOf(element.getBoundingClientRect(), target) }))
    .sort((first, second) => second.fit - first.fit);
  const [best, next] = ranked;
  if (named.length) return best.element;
  if (!clicked || !best?.fit) return undefined;
  // A cover over several pictures alike says nothing of which was meant.
  const isClear = !next || next.fit < 0.7 * best.fit || fitOf(...rectsOf(best, next)) > 0.8;
  return isClear ? best.element : undefined;
}

/** @type {(...pair: {element: Element}[]) => [DOMRect, DOMRect]} */
function rectsOf(first, second) {
  return [first.element.getBoundingClientRect(), second.element.getBoundingClientRect()];
}

/**
 * How much of their union two boxes share; 0 unless the target lies on the picture or is its frame.
 * @param {DOMRect} picture
 * @param {DOMRect} target
 */
function fitOf(picture, target) {
  const width = Math.min(picture.right, target.right) - Math.max(picture.left, target.left);
  const height = Math.min(picture.bottom, target.bottom) - Math.max(picture.top, target.top);
  const shared = Math.max(width, 0) * Math.max(height, 0);
  const [own, whole] = [picture.width * picture.height, target.width * target.height];
  return shared && shared >= 0.25 * whole ? shared / (own + whole - shared) : 0;
}
