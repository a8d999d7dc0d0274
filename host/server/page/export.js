// Hands a run over, with as much of the documents as the server allows.

import { download } from "./api.js";
import { el } from "./dom.js";
import { shortID } from "./format.js";
import { action, outcomeSlot } from "./loading.js";
import { session } from "./session.js";
import { note, option, panel } from "./widgets.js";

/** Returns the choice of what an export holds, and the parameters that it stands for. */
export function exportChoice() {
  const allowed = session().server.export_corpus;
  const choice = el("fieldset", {},
    el("legend", "unseen", "What the export holds"),
    option({ name: "holds", value: "", checked: true }, "The passages that were found",
      "Leaves out the rest of the documents. It can be verified, but not replayed in full."),
    option({ name: "holds", value: "with_context" }, "Those, and the text next to them that a check repeated",
      "Needed where a check put that text to a model. The rest is still left out."),
    option({ name: "holds", value: "with_corpus", disabled: !allowed }, "Every document",
      allowed ? "Leaves nothing out, so it can be replayed anywhere." : "This server does not hand out its corpora."));
  function query() {
    const { value } = /** @type {HTMLInputElement} */ (choice.querySelector(":checked"));
    return value ? { [value]: true } : {};
  }
  return { choice, query };
}

/**
 * @param {string} name of the file
 * @param {string} flags that its check needs
 */
export const saved = (name, flags = "") =>
  note("good", el("strong", {}, `Saved as ${name}`), el("p", {}, "Whoever gets it can check it with ", el("code", {}, `spanseal verify ${name}${flags}`), "."));

/** @param {string} id */
export function exportView(id) {
  const { choice, query } = exportChoice();
  const outcome = outcomeSlot();
  async function save() {
    const name = `run-${shortID(id)}.zip`;
    await download(name, `runs/${id}/export`, { query: query() });
    return saved(name);
  }
  return panel("Export", choice, el("div", "row", action("Export", outcome, save, "download")), outcome);
}
