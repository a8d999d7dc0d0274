// Asking past questions again, to find the answers that no longer hold.

import { current, link } from "./address.js";
import { json } from "./api.js";
import { el, fill, words } from "./dom.js";
import { period } from "./filters.js";
import { capital, count, gist, shortID } from "./format.js";
import { outcomeSlot, waiting } from "./loading.js";
import { problemView } from "./problems.js";
import { badge, button, note, panel } from "./widgets.js";

/**
 * @typedef {object} Rechecked
 * @property {string} run_id
 * @property {"same" | "changed" | "stale" | "could_not_check"} verdict
 * @property {string} question
 * @property {string} [answer]
 * @property {string} [new_outcome]
 * @property {string} [new_answer]
 * @property {string} [reason]
 */

/** @type {Record<Rechecked["verdict"], [import("./widgets.js").Tone, string, string]>} */
const verdicts = {
  same: ["good", "Same", "Today's documents give the same result"],
  changed: ["careful", "Changed", "Today's documents give another result"],
  stale: ["bad", "Stale", "What it quotes is no longer in the documents"],
  could_not_check: ["plain", "Not checked", "It could not be asked again"],
};

/**
 * @param {Record<string, string | number | undefined>} query
 * @param {AbortSignal} [signal]
 * @returns {Promise<{rechecks: Rechecked[], next?: string}>}
 */
const recheck = (query, signal) => json("rechecks", { query, signal });

/** @param {Rechecked} rechecked */
const comparison = ({ answer, new_outcome, new_answer, reason }) => [
  el("p", "then", el("small", {}, "Then"), words(gist(answer ?? "No answer"))),
  new_outcome && el("p", "then", el("small", {}, "Now"), words(gist(new_answer ?? "No answer"))),
  reason && el("p", "small", capital(reason)),
];

/** @param {string} id of a run */
export async function recheckView(id) {
  const found = (await recheck({ q: id })).rechecks.find(({ run_id }) => run_id === id);
  const [tone, , title] = verdicts[found?.verdict ?? "could_not_check"];
  return note(tone, el("strong", {}, title), found && found.verdict !== "same" && comparison(found));
}

/** @param {Rechecked} rechecked */
function rowView(rechecked) {
  const { run_id, question, verdict } = rechecked;
  const [tone, label] = verdicts[verdict];
  return el("li", {},
    el("div", {}, el("a", { href: link(`runs/${run_id}`) }, words(question || `Run ${shortID(run_id)}`)), comparison(rechecked)),
    badge(tone, label));
}

/** Goes through the answers of the period in the address, a few at a time. */
export function staleView() {
  const status = outcomeSlot();
  const list = el("ul", "list");
  let stop = new AbortController();

  async function look() {
    stop.abort();
    stop = new AbortController();
    const { signal } = stop;
    const query = { ...period(current().parameters), outcome: "answered", limit: 10 };
    /** @type {Set<string>} */
    const seen = new Set();
    const tally = () => `${count(seen.size, "answer")} asked again: ${seen.size - list.children.length} the same, ${list.children.length} to look at.`;
    const progress = waiting("Asking again…");
    function halt() {
      stop.abort();
      fill(status, note("plain", `Stopped before the end. ${tally()}`));
    }
    fill(list);
    fill(status, el("div", "row", progress, button("Stop", halt)));
    try {
      for (let after = "", more = true; more && status.isConnected;) {
        const { rechecks, next = "" } = await recheck({ ...query, after }, signal);
        const fresh = rechecks.filter(({ run_id }) => !seen.has(run_id));
        fresh.forEach(({ run_id }) => seen.add(run_id));
        list.append(...fresh.filter(({ verdict }) => verdict !== "same").map(rowView));
        fill(progress, tally());
        [after, more] = [next, next !== ""];
      }
      fill(status, note(list.children.length > 0 ? "careful" : "good", tally()));
    } catch (error) {
      if (!signal.aborted) fill(status, problemView(error, look));
    }
  }
  return panel("Stale answers",
    el("p", {}, "Asks the period's answered questions again, of today's documents. Nothing is recorded or sent outside."),
    el("div", "row", button("Find stale answers", look)), status, list);
}
