// Who is signed in, and what the server offers them. The token lasts as long as the tab.

import { json } from "./api.js";

/** @import { Server } from "./types.js" */
/** @typedef {"ask" | "audit" | "operate" | "read"} Right */

/**
 * @typedef {object} Session
 * @property {string} name
 * @property {string[]} roles
 * @property {Server} server
 * @property {string[]} corpusNames those whose runs the caller may see, as the log names them
 */

/** @type {Session | undefined} */
let known;

/** Returns the session. Views are shown only once there is one. */
export const session = () => /** @type {Session} */ (known);

/** The server enforces these. The page only does not offer what would be refused. */
const holders = { read: ["asker", "auditor", "admin"], ask: ["asker", "admin"], audit: ["auditor", "admin"], operate: ["admin"] };

/** @param {Right} right */
export const may = (right, roles = session().roles) => holders[right].some((role) => roles.includes(role));

/** Learns what the token may do, unless that is known. */
export async function resume() {
  if (known) return;
  const [{ name, roles, corpora: given }, server] = await Promise.all([json("me"), json("server")]);
  known = { name, roles, server, corpusNames: may("audit", roles) ? (await json("corpora")).corpora : given };
}

/** @param {string} token which is empty to forget it */
export function setToken(token) {
  known = undefined;
  sessionStorage.token = token;
}

/** Returns each corpus that may be asked of, the default first, as a value for requests and a label. */
export function corpora() {
  const { server: { corpora, default_corpus, has_default_corpus }, corpusNames } = session();
  const named = corpora.toSorted((a, b) => Number(b === default_corpus) - Number(a === default_corpus)).map((name) => [name, name]);
  // One that is served by its path is asked of by naming none.
  const unnamed = corpusNames.find((name) => !corpora.includes(name)) ?? "default";
  return has_default_corpus && !default_corpus ? [["", unnamed], ...named] : named;
}
