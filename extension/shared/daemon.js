// Talking to the daemon. Every error's message is meant for the user.

import { connect } from "./link.js";

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} route
 * @param {string} [body] JSON, which makes it a POST.
 * @param {AbortSignal} [signal]
 * @param {boolean} [mayStart] Whether it is worth starting a daemon for.
 */
export async function call(route, body, signal, mayStart = true) {
  const { port, token } = await connect(mayStart);
  const response = await fetch(`http://127.0.0.1:${port}/v1/${route}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    credentials: "omit",
    redirect: "error",
    cache: "no-store",
    body,
    signal,
  });
  if (response.ok) return response;
  throw new Refusal(`Cutline refused: ${(await response.json()).error}.`, response.status);
}

/**
 * @param {Response} response
 * @returns {AsyncGenerator<Line[]>} Its lines, as they arrive.
 */
export async function* linesOf({ body }) {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; reader && !(chunk = await reader.read()).done;) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    // The page handles each batch in one task, which must stay short.
    while (lines.length) yield lines.splice(0, 200).map((line) => JSON.parse(line));
  }
}
