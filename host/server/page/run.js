// One run: its answer, and what an auditor can do with its record.

import { link } from "./address.js";
import { answerView } from "./answer.js";
import { json } from "./api.js";
import { el } from "./dom.js";
import { exportView } from "./export.js";
import { count, shortID } from "./format.js";
import { icon } from "./icons.js";
import { action, later, outcomeSlot } from "./loading.js";
import { problemView } from "./problems.js";
import { reportView } from "./report.js";
import { heading, note, panel } from "./widgets.js";

/** @import { Address } from "./address.js" */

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

/**
 * @param {string} id
 * @param {boolean} whole
 */
function recordView(id, whole) {
  const outcome = outcomeSlot();
  return panel("The record",
    el("p", "small", el("code", {}, id)),
    el("div", "row",
      action(whole ? "Verify" : "Show what is wrong", outcome, () => audit(id, "verify"), "seal"),
      whole && action("Replay", outcome, () => audit(id, "replay")),
      whole && el("a", { className: "button", href: link(`runs/${id}/report`) }, icon("document"), "Full report")),
    outcome);
}

/** @param {string} id */
async function load(id) {
  try {
    const result = await json(`runs/${id}`);
    return [el("article", "card answer", await answerView(result)), recordView(id, true), exportView(id)];
  } catch (error) {
    if (/** @type {{code?: string}} */ (error).code !== "damaged") throw error;
    return [problemView(error), recordView(id, false)];
  }
}

/** @param {Address} address */
export function runView({ path: [, given = "", part] }) {
  const id = encodeURIComponent(given);
  if (part === "report") return reportView(id);
  return [heading(["Run ", el("code", {}, shortID(given))]), later(() => load(id))];
}
