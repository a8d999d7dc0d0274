// One run: its answer, and what an auditor can do with its record.

import { link } from "./address.js";
import { answerView } from "./answer.js";
import { json, Problem } from "./api.js";
import { el, words } from "./dom.js";
import { exportView } from "./export.js";
import { count, shortID, time } from "./format.js";
import { icon } from "./icons.js";
import { action, later, outcomeSlot } from "./loading.js";
import { problemView } from "./problems.js";
import { recheckView } from "./recheck.js";
import { reportView } from "./report.js";
import { may } from "./session.js";
import { byline, facts, fold, heading, note, panel } from "./widgets.js";

/** @import { Address } from "./address.js" */
/** @import { Listed, Result } from "./types.js" */

const passed = {
  verify: "The record is whole, and each quotation matches its source.",
  replay: "The plugins ran again, and gave the same results.",
};

/** @type {Record<string, string>} */
const verdicts = { damaged: "The record is damaged", differs: "The replay differs", could_not_check: "It could not be checked" };

/**
 * @param {string} id
 * @param {"verify" | "replay"} depth
 */
async function audit(id, depth) {
  /** @type {{verdict: string, reasons?: string[], not_reexecuted: number}} */
  const { verdict, reasons = [], not_reexecuted: outside } = await json(`runs/${id}/${depth}`, { body: {} });
  if (verdict === "passed") {
    return note("good", el("strong", {}, passed[depth]),
      depth === "replay" && outside > 0 && el("p", {}, `${count(outside, "call")} outside the sandbox had to be taken as recorded.`));
  }
  return note(verdict === "could_not_check" ? "careful" : "bad",
    el("strong", {}, verdicts[verdict] ?? "It did not pass"), reasons.map((reason) => el("p", {}, reason)));
}

/** @param {Listed} asking */
const askingView = ({ caller, sealed_at, corpus_name, entry }) =>
  el("li", {}, words(caller ?? "Unknown"), byline(time(sealed_at), corpus_name && words(corpus_name), entry !== undefined && `log entry ${entry}`));

/**
 * @param {string} id
 * @param {Listed[]} askings
 * @param {Result} [result] which a damaged run lacks
 */
function recordView(id, askings, result) {
  const outcome = outcomeSlot();
  const findings = result?.findings ?? [];
  return panel("The record",
    facts({ "Asked by": askings.length > 0 && el("ul", "files", askings.map(askingView)) }),
    facts({ Id: el("code", {}, id) }),
    el("div", "row",
      action(result ? "Verify" : "Show what is wrong", outcome, () => audit(id, "verify"), "seal"),
      result && action("Replay", outcome, () => audit(id, "replay")),
      result?.mode === "ask" && may("audit") && action("Does it still hold?", outcome, () => recheckView(id)),
      result && el("a", { className: "button", href: link(`runs/${id}/report`) }, icon("document"), "Full report")),
    outcome,
    el("div", "folds", fold(`Notes on the run (${findings.length})`, false, findings.map(({ message }) => el("p", "small", message)))));
}

/**
 * Returns the whole id that some digits start, and the latest askings of that run.
 * @param {string} given
 */
async function find(given) {
  const start = `run_v1_${given.replace(/^run_v1_/, "")}`;
  /** @type {{runs: Listed[]}} */
  const { runs } = await json("runs", { query: { q: start } });
  const askings = runs.filter(({ run_id }) => run_id.startsWith(start));
  const ids = [...new Set(askings.map(({ run_id }) => run_id))];
  if (ids.length > 1) throw new Problem({ code: "ambiguous_run" });
  return { id: ids[0] ?? start, askings: askings.slice(0, 5) };
}

/** @param {string} given */
async function load(given) {
  const { id, askings } = await find(given);
  try {
    /** @type {Result} */
    const result = { corpus: askings[0]?.corpus_name, ...await json(`runs/${id}`) };
    return [el("article", "card answer", await answerView(result)), recordView(id, askings, result), exportView(id)];
  } catch (error) {
    if (!(error instanceof Problem && error.code === "damaged")) throw error;
    return [problemView(error), recordView(id, askings)];
  }
}

/** @param {Address} address */
export function runView({ path: [, given = "", part] }) {
  const id = encodeURIComponent(given);
  if (part === "report") return reportView(id);
  return [heading(["Run ", el("code", {}, shortID(given))]), later(() => load(id))];
}
