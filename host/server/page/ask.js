// Asking. Each question has a card of its own, newest first, so several may be
// under way, and none is mistaken for the answer to another.

import { answerView, questionView } from "./answer.js";
import { json, Problem } from "./api.js";
import { composer } from "./composer.js";
import { announce, el, fill } from "./dom.js";
import { waiting } from "./loading.js";
import { problemView } from "./problems.js";
import { button, heading } from "./widgets.js";

/** @import { Result } from "./types.js" */
/** @typedef {import("./composer.js").Asking & {runID?: string}} Asked */

/** How many cards there are at most. Older ones are in History. */
const most = 10;

/** @type {{asked: Asked, card: HTMLElement}[] | undefined} */
let thread;

/** The tab keeps the questions and their runs' ids. Answers are fetched, and so verified, anew. */
const keep = () => sessionStorage.setItem("thread", JSON.stringify(thread?.map(({ asked }) => asked)));

/**
 * Shows a question's run, and makes it first if there is none.
 * @param {Asked} asked
 * @param {HTMLElement} card
 */
async function answer(asked, card) {
  const { question, corpus, preset, runID } = asked;
  const stop = new AbortController();
  const { signal } = stop;
  fill(card, questionView(asked), el("div", "row", waiting(runID ? "Verifying the record…" : "Reading the documents…"), button("Cancel", () => stop.abort())));
  try {
    /** @type {Result} */
    const result = await (runID ? json(`runs/${runID}`, { signal }) : json("runs", { body: { spec: { description: question }, corpus, preset }, signal }));
    Object.assign(asked, { runID: result.run_id });
    keep();
    fill(card, await answerView({ corpus, ...result }));
    if (!runID) announce(result.answer ?? result.notice);
  } catch (error) {
    fail(asked, card, error);
  }
}

/**
 * @param {Asked} asked
 * @param {HTMLElement} card
 * @param {unknown} error
 */
function fail(asked, card, error) {
  fill(card, questionView(asked), problemView(error, () => answer(asked, card)));
}

const newCard = () => el("article", "card answer");

/** @param {Asked} asked before the page was reloaded */
function restore(asked) {
  const card = newCard();
  if (asked.runID) answer(asked, card);
  else fail(asked, card, new Problem({ code: "reloaded" }));
  return { asked, card };
}

export function askView() {
  const entries = thread ??= /** @type {Asked[]} */ (JSON.parse(sessionStorage.thread ?? "[]")).map(restore);
  const cards = el("div", "thread", entries.map(({ card }) => card));

  /** @param {Asked} asked */
  function ask(asked) {
    const card = newCard();
    entries.unshift({ asked, card });
    entries.splice(most).forEach((old) => old.card.remove());
    keep();
    cards.prepend(card);
    answer(asked, card);
  }
  return el("div", "asking",
    heading("Ask the documents", "Every answer rests on exact quotations, and leaves a sealed record that anyone can verify."),
    composer(ask), cards);
}
