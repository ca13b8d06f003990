// A page can make any step of ours throw, and that must cost one picture and no more.

/* exported isolated */

/**
 * @template T
 * @param {() => T} step
 * @returns {T | undefined} Nothing if it threw.
 */
function isolated(step) {
  try {
    return step();
  } catch (error) {
    console.warn("Cutline passed over a picture:", error);
    return undefined;
  }
}
