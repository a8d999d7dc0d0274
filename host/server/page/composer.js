// The box that a question is typed in. What it holds outlasts a reload and a new token.

import { el } from "./dom.js";
import { corpora, session } from "./session.js";
import { field, form, select, submit } from "./widgets.js";

/** @typedef {{question: string, corpus: string, preset: string}} Asking */

/**
 * @param {(asking: Asking) => void} send
 */
export function composer(send) {
  const { presets, default_preset } = session().server;
  /** @type {Partial<Asking>} */
  const draft = JSON.parse(sessionStorage.draft ?? "{}");
  const question = el("textarea", {
    name: "question", ariaLabel: "Question", placeholder: "Ask in your own words…", dir: "auto",
    rows: 1, required: true, autofocus: true, enterKeyHint: "send",
  });
  question.value = draft.question ?? "";
  const corpus = select("corpus", corpora(), draft.corpus);
  const preset = select("preset", presets.map((name) => [name, name]), presets.find((name) => name === draft.preset) ?? default_preset);

  const typed = () => ({ question: question.value.trim(), corpus: corpus.value, preset: preset.value });
  const keep = () => sessionStorage.setItem("draft", JSON.stringify(typed()));
  function submitted() {
    if (typed().question) send(typed());
    question.value = "";
    keep();
  }
  const box = form("composer", submitted, question,
    el("div", "row", corpus.length > 1 && field("Corpus", corpus), preset.length > 1 && field("Preset", preset), submit("Ask")));
  box.addEventListener("input", keep);
  question.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.requestSubmit();
  });
  return box;
}
