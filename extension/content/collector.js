// Takes the snapshot of a document: its nodes as they are drawn, with boxes and type styles.
// The CLI runs this same file in its headless tab, so it depends on no other.

/* exported collectSnapshot, shadowRootOf */

/**
 * @param {Element} element
 * @returns {ShadowRoot | null} Closed roots too, where the extension's privileges reach them.
 */
function shadowRootOf(element) {
  if (!(element instanceof HTMLElement)) return null;
  const open = globalThis.chrome?.dom?.openOrClosedShadowRoot;
  return element.shadowRoot ?? open?.(element) ?? element.openOrClosedShadowRoot ?? null;
}

/**
 * Yields now and then, so that its caller can let the page run.
 * @param {Set<Element>} [ignored] Elements of our own.
 * @param {Set<Element>} [pictured] Frames that are to count as pictures.
 * @returns {Generator<void, Collected>}
 */
function* collectSnapshot(ignored = new Set(), pictured = new Set()) {
  const NODES_PER_STEP = 100;
  const KINDS = new Set(["img", "svg", "canvas", "video", "audio"]);
  const UNSHOWN = new Set(["head", "script", "style", "template"]);
  // Their content is what the user typed or chose, or is not the page's own text.
  const OPAQUE = new Set([...KINDS, "textarea", "select", "iframe", "frame", "object"]);
  const ATTRIBUTE =
    /^(id|class|role|alt|title|href|name|itemprop|rel|aria-(label|labelledby|describedby|hidden))$/;
  const IMAGE_ATTRIBUTE = /^(width|height|poster|src|srcset|data-.*)$/;
  const WITH_SOURCES = new Set([...KINDS, "source", "amp-img", "amp-anim", "object", "embed"]);
  const IMAGE_FILE = /\.(jpe?g|png|gif|webp|avif|svg|heic)\b/i;

  /** @type {SnapshotNode[]} */
  const nodes = [];
  /** @type {Picture[]} */
  const pictures = [];
  /** @type {Element[]} */
  const elements = [];
  /** @type {Map<number, Element>} */
  const frames = new Map();
  /** @type {Map<string, number>} */
  const styleNumbers = new Map();
  /** @type {Map<Element, number>} */
  const unseenImages = new Map([...document.images].map((image, index) => [image, index]));
  /** @type {Set<Element>} */
  const holdsImage = new Set();
  /** @type {ShadowRoot[]} */
  const roots = [];
  // Asking for these is slow, and they change only between steps.
  let [left, top] = [scrollX, scrollY];
  const range = document.createRange();

  for (const image of unseenImages.keys()) {
    /** @type {Element | null} */
    let holder = image;
    for (; holder && !holdsImage.has(holder); holder = holder.parentElement) holdsImage.add(holder);
  }

  /** @type {(rect: DOMRect) => Box} */
  const pageBox = (rect) => [
    Math.round(rect.left + left),
    Math.round(rect.top + top),
    Math.round(rect.width),
    Math.round(rect.height),
  ];

  /** @param {CSSStyleDeclaration} style */
  function styleNumber(style) {
    const key = JSON.stringify([
      /^(inline|contents|ruby|math)/.test(style.display),
      style.backgroundColor !== "rgba(0, 0, 0, 0)" ||
        style.borderTopWidth !== "0px" ||
        style.borderBottomWidth !== "0px",
      parseFloat(style.fontSize) || 0,
      Number(style.fontWeight) >= 600,
      style.fontStyle !== "normal",
      style.color,
      style.fontFamily.slice(0, 40),
      style.textAlign.endsWith("center"),
    ]);
    if (!styleNumbers.has(key)) styleNumbers.set(key, styleNumbers.size);
    return styleNumbers.get(key) ?? -1;
  }

  /** @param {Element} element */
  function attributesOf(element) {
    const isMedia = WITH_SOURCES.has(element.localName);
    /** @type {Record<string, string>} */
    const kept = {};
    for (const name of element.getAttributeNames()) {
      if (ATTRIBUTE.test(name) || (isMedia && IMAGE_ATTRIBUTE.test(name))) {
        kept[name] = (element.getAttribute(name) ?? "").toWellFormed();
      }
    }
    if (kept.src?.startsWith("data:")) delete kept.src; // The picture has it as its address.
    const title = element.localName === "svg" && element.querySelector(":scope > title");
    if (title) kept["aria-label"] ??= (title.textContent ?? "").toWellFormed();
    return kept;
  }

  /**
   * @param {Element} element The latest node.
   * @param {CSSStyleDeclaration | null} style Null if the element is not drawn.
   */
  function addPicture(element, style) {
    const node = nodes.length - 1;
    if (element instanceof HTMLImageElement) {
      const { naturalWidth, naturalHeight } = element;
      pictures.push({
        node,
        kind: "img",
        url: element.currentSrc || element.src,
        index: unseenImages.get(element) ?? null,
        natural_size: element.complete && naturalWidth ? [naturalWidth, naturalHeight] : null,
      });
      unseenImages.delete(element);
      // SingleFile keeps an image that is used twice there.
      const background = backgroundOf(style);
      if (background) nodes[node][3]["background-image"] = background;
    } else if (KINDS.has(element.localName)) {
      const url = element instanceof HTMLVideoElement ? element.poster : "";
      pictures.push({ node, kind: element.localName, url });
    } else if (element.localName === "iframe" && pictured.has(element)) {
      pictures.push({ node, kind: "canvas", url: "" });
    } else if (WITH_SOURCES.has(element.localName)) {
      const url = embeddedBy(element);
      if (url === null) return;
      pictures.push({ node, kind: "img", url });
    } else {
      const drawn = backgroundOf(style);
      const url = drawn || (style && awaitedBy(element));
      if (!style || !url) return;
      if (drawn) nodes[node][3]["background-size"] = style.backgroundSize;
      pictures.push({ node, kind: "background", url });
    }
    elements.push(element);
  }

  /** @param {CSSStyleDeclaration | null} style */
  function backgroundOf(style) {
    const quoted = /url\("((?:[^"\\]|\\.)*)"\)/.exec(style?.backgroundImage ?? "");
    return quoted?.[1].replace(/\\(.)/g, "$1");
  }

  /** @param {Element} element @returns {string | null} Empty if its attributes name the image. */
  function embeddedBy(element) {
    if (element.localName.startsWith("amp-")) return holdsImage.has(element) ? null : "";
    if (element.localName === "source") return null;
    const url = element.getAttribute("data") ?? element.getAttribute("src") ?? "";
    return element.getAttribute("type")?.startsWith("image/") || IMAGE_FILE.test(url) ? url : null;
  }

  /** @param {Element} element The background that a lazy loader is yet to give it. */
  function awaitedBy(element) {
    if (!(element instanceof HTMLDivElement) || holdsImage.has(element)) return undefined;
    const names = ["data-background", "data-background-image", "data-bg", "data-src"];
    return names
      .map((name) => element.getAttribute(name) ?? "")
      .find((url) => IMAGE_FILE.test(url));
  }

  /**
   * Text for screen readers alone is clipped to a dot or pushed off the page.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Box} box
   */
  function isOutOfSight(element, style, [x, y, width, height]) {
    if (style.display === "none") return true;
    if (element.localName !== "summary" && element.parentElement?.matches("details:not([open])")) {
      return true;
    }
    if (x + width < -500 && document.dir !== "rtl") return true;
    return y + height < -500 || (height <= 1 && width <= 1 && style.overflow === "hidden");
  }

  /** @param {Element} element */
  function childrenOf(element) {
    if (OPAQUE.has(element.localName)) return [];
    if (element instanceof HTMLSlotElement) return element.assignedNodes({ flatten: true });
    // Where scripts run, `noscript` holds its markup as text.
    if (element.localName === "noscript" && !element.firstElementChild) return [];
    const root = shadowRootOf(element);
    if (root) roots.push(root);
    return (root ?? element).childNodes;
  }

  /** @typedef {{node: Node, parent: number, drawn: boolean, readable: boolean}} Visit */
  /** @type {Visit[]} */
  const stack = [{ node: document.documentElement, parent: -1, drawn: true, readable: true }];

  /** @type {(text: Text, visit: Visit) => void} */
  function addText(text, { parent, drawn, readable }) {
    if (!readable) return;
    if (!text.data.trim()) {
      // White space matters only between two inline pieces: it rides on the latest node.
      nodes[nodes.length - 1][2] += " ";
      return;
    }
    range.selectNodeContents(text);
    const box = drawn ? pageBox(range.getBoundingClientRect()) : null;
    if (box && !box[2] && !box[3]) return;
    nodes.push([parent, "#text", text.data.toWellFormed(), {}, box, nodes[parent][5]]);
  }

  /** @type {(element: Element, visit: Visit) => void} */
  function addElement(element, { parent, drawn: parentDrawn }) {
    const tag = element.localName;
    if (UNSHOWN.has(tag) || ignored.has(element)) return;
    const style = getComputedStyle(element);
    const box = pageBox(element.getBoundingClientRect());
    const present = parentDrawn && !isOutOfSight(element, style, box);
    const visible = present && style.visibility === "visible";
    // Hidden parts count only where they hold images, such as the slides of a carousel.
    if (parentDrawn && !present && !holdsImage.has(element) && tag !== "source") return;

    const position = nodes.length;
    nodes.push([parent, tag, "", attributesOf(element), visible ? box : null, styleNumber(style)]);
    addPicture(element, visible ? style : null);
    if (visible && (tag === "iframe" || tag === "frame")) frames.set(position, element);

    const editable = element instanceof HTMLElement && element.isContentEditable;
    const readable = !editable && (visible || !present || holdsImage.has(element));
    const children = childrenOf(element);
    for (let i = children.length - 1; i >= 0; i--) {
      stack.push({ node: children[i], parent: position, drawn: present, readable });
    }
  }

  for (let count = 1, visit; (visit = stack.pop()); count++) {
    try {
      if (visit.node instanceof Text) addText(visit.node, visit);
      else if (visit.node instanceof Element) addElement(visit.node, visit);
    } catch {
      // A form's fields hide its methods of the same name. The rest of the page is still of use.
    }
    if (count % NODES_PER_STEP) continue;
    yield;
    [left, top] = [scrollX, scrollY];
  }
  // Fallbacks and unslotted images are never drawn, but every image is reported.
  for (const image of [...unseenImages.keys()]) {
    nodes.push([0, "img", "", { ...attributesOf(image), hidden: "" }, null, -1]);
    addPicture(image, null);
  }

  const linkedData = document.querySelectorAll('script[type="application/ld+json"]');
  const snapshot = {
    url: document.baseURI,
    title: document.title.toWellFormed(),
    language: document.documentElement.lang ?? "",
    nodes,
    pictures,
    styles: [...styleNumbers.keys()].map((key) => JSON.parse(key)),
    linked_data: [...linkedData].map((script) => (script.textContent ?? "").toWellFormed()),
  };
  return { snapshot, elements, frames, roots };
}
