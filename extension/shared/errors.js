// Not a module, since content scripts use it too.

/* exported messageOf */

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}
