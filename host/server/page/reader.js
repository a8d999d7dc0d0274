// The reader: a document that slides over any view, open at the marked words.

import { withReader } from "./address.js";
import { json, request } from "./api.js";
import { blocksView } from "./blocks.js";
import { byID, el, fill, words } from "./dom.js";
import { action, loadInto, outcomeSlot } from "./loading.js";
import { documentChooser, pointing } from "./point.js";
import { button, byline, empty, note } from "./widgets.js";

/** @import { Opened } from "./address.js" */
/** @import { Excerpt } from "./types.js" */

const dialog = /** @type {HTMLDialogElement} */ (byID("reader"));

const close = () => dialog.close();
const closeButton = () => button("Close", close, { symbol: "close", look: "quiet" });

/** How many bytes on either side of the mark are shown at first, and at most. */
const firstAround = 16 << 10;
const mostAround = 1 << 20;

/**
 * Opens the original in a tab of its own, in the browser's viewer.
 * @param {string} library
 * @param {string} doc_id
 * @param {number} page
 */
async function openPDF(library, doc_id, page) {
  // A browser lets a tab open only straight after a click.
  const tab = open();
  try {
    const file = await (await request(`${library}/original`, { query: { doc_id } })).blob();
    tab?.location.replace(`${URL.createObjectURL(file)}#page=${page}`);
  } catch (error) {
    tab?.close();
    throw error;
  }
  return !tab && el("p", "small", "The browser blocked the new tab. Allow pop-ups for this page.");
}

/** @param {Opened} opened */
function showDocument({ in: library = "", doc = "", at = "0-0", point }) {
  const [start, end] = at.split("-");
  const title = el("h2", { id: "reader-title" }, words(doc));
  const about = el("div");
  const tools = el("div", "row");
  const outcome = outcomeSlot();
  const { pick, footer } = point ? pointing(library, doc, close) : {};
  const body = el("div", { className: "sheet", tabIndex: 0, autofocus: true, role: "region", ariaLabel: "Text of the document" });

  /** @param {Excerpt} excerpt */
  function describe({ title: name, blocks, marked, has_pdf }) {
    const page = blocks.find(({ span }) => span[1] > marked[0])?.page ?? 1;
    fill(title, words(name || doc));
    fill(about, byline(name && words(doc), library.startsWith("runs/") ? "as it was when the question was asked" : "as it is now"));
    fill(tools, has_pdf && action(`Open the PDF at page ${page}`, outcome, () => openPDF(library, doc, page), "document"));
  }

  /**
   * @param {number} around
   * @param {string} anchor selects what to scroll to
   */
  async function load(around, anchor) {
    await loadInto(body, async () => {
      /** @type {Excerpt} */
      const excerpt = await json(`${library}/excerpt`, { query: { doc_id: doc, start, end, around } });
      const { blocks, shown, size, limited } = excerpt;
      const inside = blocks.filter(({ span }) => span[0] >= shown[0]);
      /** @type {(label: string, from?: number) => HTMLElement} */
      const more = (label, from) => (around < mostAround
        ? button(label, () => load(around * 4, `[data-at="${from}"]`))
        : empty("The document goes on, beyond what the page can show."));
      const text = el("div", "prose", blocksView(blocks, { pick, pages: true }));
      describe(excerpt);
      if (limited) return [text, note("plain", "Your role shows only the passage that the run retrieved.")];
      return [
        shown[0] > 0 && more("Show earlier text", inside.at(0)?.span[0]),
        text,
        shown[1] < size && more("Show later text", inside.at(-1)?.span[0]),
      ];
    });
    body.querySelector(anchor)?.scrollIntoView({ block: "center" });
    body.focus({ preventScroll: true });
  }

  fill(dialog, el("header", {}, el("div", {}, title, about), closeButton(), tools, outcome), body, footer);
  load(firstAround, "mark");
}

/** @param {string} library */
function showChooser(library) {
  fill(dialog, el("header", {}, el("h2", { id: "reader-title" }, "Which document has the answer?"), closeButton()), documentChooser(library));
  dialog.querySelector("input")?.focus();
}

/**
 * Opens the reader as the address says, or closes it.
 * @param {Opened} opened
 */
export function showReader(opened) {
  const { in: library = "", doc, point } = opened;
  if (!/^(runs|corpora)\/[^/?#]+$/.test(library)) {
    close();
    return fill(dialog);
  }
  if (point && !doc) showChooser(library);
  else showDocument(opened);
  if (!dialog.open) dialog.showModal();
}

dialog.addEventListener("click", ({ target }) => target === dialog && close());
dialog.addEventListener("close", () => {
  // If the address closed it, the reader is empty already.
  if (!dialog.open && dialog.hasChildNodes()) location.hash = withReader();
});
