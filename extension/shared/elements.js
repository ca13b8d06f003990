// Building the extension's own pages. Every text is set as text, never as markup.

/**
 * @template {HTMLElement} [T=HTMLInputElement]
 * @param {string} id
 */
export function byId(id) {
  return /** @type {T} */ (document.getElementById(id));
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return Object.assign(made, properties);
}

/**
 * @param {string} id Of a form, which is then never sent anywhere.
 * @param {() => unknown} handle
 */
export function onSubmit(id, handle) {
  byId(id).addEventListener("submit", (event) => {
    event.preventDefault();
    handle();
  });
}

/** @param {string} text For the page's status line, which is spoken each time that it is set. */
export function say(text) {
  if (byId("status").textContent !== text) byId("status").textContent = text;
}
