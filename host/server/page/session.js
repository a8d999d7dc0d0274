// Who is signed in, and what the server offers them. The token lasts as long as the tab.

import { json } from "./api.js";

/** @import { Server } from "./types.js" */

/** @type {{server: Server} | undefined} */
let known;

/** Returns the session. Views are shown only once there is one. */
export const session = () => /** @type {NonNullable<typeof known>} */ (known);

/** Learns what the token may do, unless that is known. */
export async function resume() {
  known ??= { server: await json("server") };
}

/** @param {string} token which is empty to forget it */
export function setToken(token) {
  known = undefined;
  sessionStorage.token = token;
}

/** Returns each corpus as a value for requests, and a label. */
export function corpora() {
  const { corpora, default_corpus, has_default_corpus } = session().server;
  const named = corpora.toSorted((a, b) => Number(b === default_corpus) - Number(a === default_corpus)).map((name) => [name, name]);
  return has_default_corpus && !default_corpus ? [["", "default"], ...named] : named;
}
