// Talking to the daemon. Every error's message is meant for the user.

const encoder = new TextEncoder();

/**
 * Throws unless the program on the port can prove that it knows the token, which it is not sent.
 * @param {Pairing} pairing
 */
export async function verifyDaemon({ port, token }) {
  const nonce = crypto.randomUUID();
  const answer = await fetch(`http://127.0.0.1:${port}/v1/handshake?nonce=${nonce}`, {
    credentials: "omit",
    redirect: "error",
    signal: AbortSignal.timeout(10_000),
  }).catch(() => {
    throw new Error("Cutline is not running. Start it with “cutline serve”.");
  });
  const algorithm = { name: "HMAC", hash: "SHA-256" };
  const key = await crypto.subtle.importKey("raw", encoder.encode(token), algorithm, false, [
    "sign",
  ]);
  const digest = await crypto.subtle.sign("HMAC", key, encoder.encode(`${port}:${nonce}`));
  const expected = [...new Uint8Array(digest)].map((n) => n.toString(16).padStart(2, "0")).join("");
  const { proof } = await answer.json().catch(() => ({}));
  if (proof !== expected) {
    throw new Error(`The program on port ${port} is not your Cutline. Run “cutline pair” again.`);
  }
}

/**
 * @param {Pairing} pairing
 * @param {string} body
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<Line[]>} The lines of the answer, as they arrive.
 */
export async function* requestDescriptions(pairing, body, signal) {
  await verifyDaemon(pairing);
  const response = await fetch(`http://127.0.0.1:${pairing.port}/v1/describe`, {
    method: "POST",
    headers: { Authorization: `Bearer ${pairing.token}`, "Content-Type": "application/json" },
    credentials: "omit",
    redirect: "error",
    body,
    signal,
  });
  if (!response.ok || !response.body) {
    throw new Error(`Cutline refused this page: ${(await response.json()).error}.`);
  }
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    yield lines.map((line) => JSON.parse(line));
  }
}
