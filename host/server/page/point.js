// Choosing the right passage, in the reader.

import { withReader } from "./address.js";
import { json } from "./api.js";
import { correct } from "./correct.js";
import { documentList } from "./documents.js";
import { el, fill } from "./dom.js";
import { loadInto, outcomeSlot } from "./loading.js";
import { button, field } from "./widgets.js";

/** @import { Span } from "./types.js" */

/**
 * Returns what makes a document's sentences and rows a set of radio buttons, and
 * the footer that saves the chosen one.
 * @param {string} library
 * @param {string} doc_id
 * @param {() => void} done
 */
export function pointing(library, doc_id, done) {
  /** @type {Span | undefined} */
  let chosen;
  const outcome = outcomeSlot();

  /** @param {Span} span */
  function choose(span) {
    chosen = span;
    fill(outcome);
  }
  /** @type {import("./blocks.js").Pick} */
  const pick = (span, content) => el("label", "pick",
    el("input", { type: "radio", name: "passage", className: "unseen", checked: `${span}` === `${chosen}`, onchange: () => choose(span) }), content);

  async function save() {
    if (!chosen) return el("p", {}, "Choose a sentence or a row first.");
    await correct(library.slice("runs/".length), { kind: "passage", doc_id, doc_span: chosen });
    done();
    return null;
  }
  const footer = el("footer", "stack", outcome, el("div", "row spread",
    el("p", {}, "Choose the sentence or row that answers."),
    el("div", "row",
      el("a", { className: "button", href: withReader({ in: library, point: "1" }) }, "Another document"),
      button("Save", () => loadInto(outcome, save, "Saving…"), { look: "primary" }))));
  return { pick, footer };
}

/**
 * Lists a run's documents by name, to choose the one that has the passage.
 * @param {string} library
 */
export function documentChooser(library) {
  const name = el("input", { type: "search", dir: "auto", autofocus: true });
  const found = el("div", "stack");
  const find = () => loadInto(found, async () => {
    const contents = await json(`${library}/documents`, { query: { name: name.value } });
    return [documentList(contents, { in: library, point: "1" }), contents.next && el("p", "small", "There are more. Type a part of the name.")];
  });
  name.addEventListener("input", find);
  find();
  return el("div", "sheet stack", field("Name of the document", name), found);
}
