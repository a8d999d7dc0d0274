// Asking a question.

import { el } from "./dom.js";
import { keepDraft } from "./draft.js";
import { corpora, session } from "./session.js";
import { threadOf } from "./thread.js";
import { field, form, heading, note, select, submit } from "./widgets.js";

/** Returns the choice of a preset, among those that the caller may use. */
export function presetChoice() {
  const { presets, default_preset } = session().server;
  return select("preset", presets.map((name) => [name, name]), default_preset);
}

export function askView() {
  const thread = threadOf("runs");
  const question = el("textarea", {
    name: "question", ariaLabel: "Question", placeholder: "Ask in your own words…", dir: "auto",
    rows: 1, required: true, autofocus: true, enterKeyHint: "send",
  });
  const corpus = select("corpus", corpora());
  const preset = presetChoice();
  const keep = keepDraft("question", [question, corpus, preset]);

  function ask() {
    const description = question.value.trim();
    const chosen = { corpus: corpus.value, preset: preset.value };
    if (description) thread.add({ question: description, ...chosen, body: { spec: { description }, ...chosen } });
    question.value = "";
    keep();
  }
  const composer = form("composer", ask, question,
    el("div", "row", corpus.length > 1 && field("Corpus", corpus), preset.length > 1 && field("Preset", preset), submit("Ask")));
  question.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    composer.requestSubmit();
  });
  return el("div", "asking",
    heading("Ask the documents", "Every answer rests on exact quotations, and leaves a sealed record."),
    corpus.length === 0 && note("careful", "You have no corpus to ask of. Whoever runs this server can give you one."),
    composer, thread.element);
}
