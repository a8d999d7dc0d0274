// Lists of a corpus's documents, and of the files that it lacks.

import { withReader } from "./address.js";
import { el, words } from "./dom.js";
import { capital, size } from "./format.js";
import { byline, empty } from "./widgets.js";

/** @import { Contents } from "./types.js" */

/**
 * @param {Contents} contents
 * @param {import("./address.js").Opened} opened how the reader opens each
 */
export function documentList({ documents }, opened) {
  if (documents.length === 0) return empty("No document has that in its name.");
  return el("ul", "list", documents.map(({ doc_id, title, size: bytes }) => el("li", {},
    el("div", {}, el("a", { href: withReader({ ...opened, doc: doc_id }) }, words(title || doc_id)), byline(title && words(doc_id), size(bytes))))));
}

/**
 * Groups the files by reason, since one remedy serves them all.
 * @param {Contents} contents
 */
export function unreadList({ unread, unread_total }) {
  if (unread.length === 0) return empty("There are no such files.");
  const groups = [...Map.groupBy(unread, ({ reason }) => reason)].map(([reason, files]) => el("section", "card stack",
    el("h2", {}, capital(reason)),
    el("ul", "files", files.map(({ path, pages, detail }) => el("li", {}, words(path), byline(pages && `pages ${pages.join(", ")}`, detail))))));
  return [...groups, unread_total > unread.length && el("p", "small", "There are more. Type a part of the name.")];
}
