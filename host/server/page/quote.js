// A quotation within its frame, over a link that opens its document there.

import { withReader } from "./address.js";
import { blocksView, partsView } from "./blocks.js";
import { el, words } from "./dom.js";
import { icon } from "./icons.js";
import { byline } from "./widgets.js";

/** @import { Excerpt, Origin } from "./types.js" */
/** @typedef {{runID: string, quotes: Excerpt[]}} Source */

/**
 * The headings above the quote become one line.
 * @param {Excerpt} excerpt
 */
function framed({ blocks, marked }) {
  const headings = blocks.filter(({ kind, span }) => kind === "heading" && span[1] <= marked[0]);
  return [
    headings.length > 0 && el("p", { className: "trail", dir: "auto" }, headings.map(({ parts }) => el("span", {}, partsView(parts)))),
    ...blocksView(blocks.filter((block) => !headings.includes(block))),
  ];
}

/**
 * @param {Origin} origin
 * @param {string} runID
 */
function caption({ where, doc_id, doc_span, title, page, page_label, slide, sheet }, runID) {
  if (!doc_id) return byline(where);
  const href = withReader({ in: `runs/${runID}`, doc: doc_id, at: doc_span?.join("-") });
  return [
    el("a", { href, className: "source" }, icon("document"), words(title || doc_id)),
    byline(title && words(doc_id), page && `page ${page}${page_label ? ` (numbered ${page_label})` : ""}`, slide && `slide ${slide}`, sheet && ["sheet ", words(sheet)]),
  ];
}

/**
 * @param {Origin} origin
 * @param {string} text stands in where there is no excerpt, as for a tool's result or an erased corpus
 * @param {Source} source
 */
export function quoteView(origin, text, { runID, quotes }) {
  const excerpt = quotes.find(({ doc_id, marked }) => doc_id === origin.doc_id && `${marked}` === `${origin.doc_span}`);
  const plain = [...origin.frame.map(({ quote }) => quote), text].map((line) => el("p", { dir: "auto" }, line));
  return el("figure", "quote",
    el("blockquote", "prose", excerpt ? framed(excerpt) : plain),
    el("figcaption", {}, caption(origin, runID)));
}
