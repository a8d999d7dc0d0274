// Correcting: a reader says that an answer is wrong, or points at the right passage.

import { withReader } from "./address.js";
import { json } from "./api.js";
import { el, words } from "./dom.js";
import { gist, time } from "./format.js";
import { icon } from "./icons.js";
import { action, loadInto, outcomeSlot } from "./loading.js";
import { button, byline } from "./widgets.js";

/** @import { Correction, Result, Span } from "./types.js" */

/** Gets an event named after a run's id when that run is corrected. */
const corrected = new EventTarget();

/**
 * @param {string} runID
 * @param {{kind: Correction["kind"], doc_id?: string, doc_span?: Span}} body
 */
export async function correct(runID, body) {
  await json(`runs/${runID}/corrections`, { body });
  corrected.dispatchEvent(new Event(runID));
  return null;
}

export const sayings = { wrong: "Marked as wrong", unanswerable: "The documents do not answer this", passage: "The right passage is" };

/** @param {Correction} correction */
export const signature = ({ caller, time: when, entry }) => byline(words(caller), time(when), `log entry ${entry}`);

/** @param {Correction} correction */
function correctionView(correction) {
  const { kind, run_id, doc_id = "", doc_span, quote } = correction;
  const href = withReader({ in: `runs/${run_id}`, doc: doc_id, at: doc_span?.join("-") });
  return el("div", "note careful correction", icon("flag"), el("div", {},
    el("strong", {}, sayings[kind], kind === "passage" && [" in ", el("a", { href }, words(doc_id))]),
    quote && el("p", { dir: "auto" }, `“${gist(quote)}”`),
    signature(correction)));
}

/**
 * @param {Result} result
 * @param {HTMLElement} outcome
 */
function choicesView({ run_id, answer, claims, closest }, outcome) {
  const near = [...claims.flatMap(({ supports }) => supports), ...closest].find(({ doc_span }) => doc_span);
  const href = withReader({ in: `runs/${run_id}`, doc: near?.doc_id, at: near?.doc_span?.join("-"), point: "1" });
  return el("div", { className: "row", hidden: true },
    el("a", { className: "button", href }, icon("document"), "Point at the right passage"),
    answer && action(sayings.unanswerable, outcome, () => correct(run_id, { kind: "unanswerable" })),
    answer && action("Just mark it as wrong", outcome, () => correct(run_id, { kind: "wrong" })));
}

/**
 * Returns the corrections of a run so far, and the controls that add one.
 * @param {Result} result
 */
export async function correcting(result) {
  const made = outcomeSlot();
  const outcome = outcomeSlot();
  const choices = choicesView(result, outcome);
  const toggle = button(result.answer ? "Correct this answer" : "I know where it is", () => offer(Boolean(choices.hidden)), { symbol: "flag", look: "quiet" });

  /** @param {boolean} open */
  function offer(open) {
    choices.hidden = !open;
    toggle.ariaExpanded = String(open);
  }
  async function refresh() {
    if (choices.contains(document.activeElement)) toggle.focus();
    offer(false);
    await loadInto(made, async () => {
      const { corrections } = await json(`runs/${result.run_id}/corrections`, { query: { limit: 3 } });
      return corrections.map(correctionView);
    });
  }
  corrected.addEventListener(result.run_id, refresh);
  await refresh();
  return { made, controls: [toggle, el("div", "choices", choices, outcome)] };
}
