// Checking an answer that was written elsewhere.

import { presetChoice } from "./ask.js";
import { el } from "./dom.js";
import { keepDraft } from "./draft.js";
import { corpora } from "./session.js";
import { threadOf } from "./thread.js";
import { field, form, heading, select, submit } from "./widgets.js";

/** No corpus has a slash in its name. */
const pasted = "/pasted";

export function checkView() {
  const thread = threadOf("checks");
  const answer = el("textarea", { name: "answer", rows: 4, dir: "auto", required: true, autofocus: true });
  const question = el("input", { name: "question", dir: "auto" });
  const against = select("against", [...corpora(), [pasted, "A text that I paste"]]);
  const source = el("textarea", { name: "source", rows: 4, dir: "auto" });
  const preset = presetChoice();
  keepDraft("check", [answer, question, against, source, preset]);

  const sourceField = field("The text that should support it", source);
  function showSource() {
    source.required = against.value === pasted;
    sourceField.hidden = !source.required;
  }
  against.addEventListener("change", showSource);
  showSource();

  function check() {
    const sources = against.value === pasted ? { sources: [source.value] } : { corpus: against.value };
    const body = { question: question.value, answer: answer.value, preset: preset.value, ...sources };
    thread.add({ question: question.value || "Checking an answer", corpus: sources.corpus, preset: preset.value, body });
    thread.element.scrollIntoView({ block: "start" });
  }
  return [
    heading("Check an answer", "Paste one from a chatbot or a colleague. Each sentence is held against the documents."),
    form("card stack", check,
      field("The answer", answer),
      el("div", "fields", field("Its question (optional)", question), field("Check against", against), preset.length > 1 && field("Preset", preset)),
      sourceField,
      el("div", "row", submit("Check each sentence"))),
    thread.element,
  ];
}
