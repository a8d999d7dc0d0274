// A page of past askings.

import { link } from "./address.js";
import { el, words } from "./dom.js";
import { capital, gist, shortID, time } from "./format.js";
import { badge, byline } from "./widgets.js";

/** @import { Listed } from "./types.js" */

/** @type {Record<string, [import("./widgets.js").Tone, string]>} */
export const outcomes = {
  answered: ["good", "Answered"],
  insufficient: ["plain", "No answer"],
  failed: ["bad", "Failed"],
  interrupted: ["careful", "Interrupted"],
};

/** @param {Listed} run */
function standing({ damaged, mode, outcome }) {
  if (damaged) return badge("bad", "Damaged");
  // A check's outcome is not its verdict, and must not pass for one.
  if (mode !== "ask" && (outcome === "answered" || outcome === "insufficient")) return el("span", "badge plain bare", capital(mode));
  return badge(...(outcomes[outcome] ?? ["careful", "Unknown"]));
}

/** @param {Listed} run */
function runRow(run) {
  const { run_id, mode, question, answer, given_answer, sources, caller, corpus_name, sealed_at, damaged } = run;
  // What a damaged run's files say may have been changed.
  const title = (!damaged && question.slice(0, 300)) || `Run ${shortID(run_id)}`;
  const cited = !damaged && sources.length > 0 && [words(sources[0]), sources.length > 1 && ` +${sources.length - 1}`];
  return el("li", {},
    el("div", {},
      el("a", { href: link(`runs/${run_id}`) }, words(title)),
      !damaged && mode === "ask" && answer && el("p", "gist", words(gist(answer))),
      // Checks often have no question, so only what was checked tells them apart.
      !damaged && mode === "check" && given_answer && el("p", "gist", "Given to check: ", words(given_answer)),
      byline(time(sealed_at), caller && words(caller), corpus_name && words(corpus_name), cited)),
    standing(run));
}

/** @param {Listed[]} runs */
export const runList = (runs) => el("ul", "list", runs.map(runRow));
