// The page is a client of the API like any other.

/** A refusal by the server, or the lack of any reply. */
export class Problem extends Error {
  /** @param {{code: string, detail?: string, request_id?: string}} reply */
  constructor({ code, detail, request_id }) {
    super(detail);
    this.code = code;
    this.requestID = request_id;
  }
}

/** Gets the event "refused" when the server stops accepting the token. */
export const tokenEvents = new EventTarget();

/** @param {string} token which another may have replaced meanwhile */
function refused(token) {
  if (token && token === sessionStorage.token) tokenEvents.dispatchEvent(new Event("refused"));
  return new Problem({ code: "unauthorized" });
}

/**
 * @typedef {object} Options
 * @property {Record<string, string | number | boolean | undefined>} [query] less what is empty
 * @property {object} [body] which makes it a POST
 * @property {AbortSignal} [signal]
 */

/**
 * @param {string} path
 * @param {Options} options
 */
export async function request(path, { query = {}, body, signal } = {}) {
  const { token } = sessionStorage;
  // A header cannot carry any other character, and no token has one.
  if (!/^[!-~]+$/.test(token)) throw refused(token);
  const given = Object.entries(query).filter(([, value]) => value).map(([name, value]) => [name, String(value)]);
  const response = await fetch(`v1/${path}?${new URLSearchParams(given)}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${token}`, ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
    signal,
  }).catch(() => {
    throw new Problem({ code: signal?.aborted ? "cancelled" : "unreachable" });
  });
  if (response.ok) return response;
  if (response.status === 401) throw refused(token);
  // What is not JSON comes from a proxy that could not reach the server.
  throw new Problem(await response.json().catch(() => ({ code: "unreachable" })));
}

/**
 * @param {string} path
 * @param {Options} [options]
 * @returns {Promise<any>}
 */
export const json = async (path, options) => (await request(path, options)).json();

/**
 * @param {string} name
 * @param {Blob} content
 */
export function saveAs(name, content) {
  const href = URL.createObjectURL(content);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

/**
 * Saves a reply as a file. A plain link could not bring the token.
 * @param {string} name
 * @param {string} path
 * @param {Options} [options]
 */
export const download = async (name, path, options) => saveAs(name, await (await request(path, options)).blob());
