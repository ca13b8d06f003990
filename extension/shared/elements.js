/** @param {string} id Of an element in one of the extension's own pages. */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
