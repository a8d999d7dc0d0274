// A claim: what became of it, what it says, and the quotes that it rests on.

import { el } from "./dom.js";
import { capital } from "./format.js";
import { quoteView } from "./quote.js";
import { badge, fold, note } from "./widgets.js";

/** @import { Source } from "./quote.js" */
/** @import { Claim, Support } from "./types.js" */

const bases = {
  quote: "Exact quotation",
  words: "Proved by the source's words",
  tool: "Worked out by a tool",
  model: "Judged by a model, not proved",
};

/** @param {Claim} claim */
function standing({ status, kind, basis }) {
  if (status === "rejected") return badge("bad", "Rejected");
  if (status === "proposed") return badge("careful", kind === "assumed" ? "Assumed" : "Not confirmed");
  return badge(basis === "model" ? "careful" : "good", basis ? bases[basis] : "Checked");
}

/**
 * @param {Support} support
 * @param {Source} source
 */
function supportView(support, source) {
  const { quote, sentence, asked, snippet_sha256: found } = support;
  if (!found) return note("bad", el("strong", {}, "Not in the source"), el("p", { dir: "auto" }, quote));
  return quoteView(support, asked ? `${asked} → ${quote}` : sentence ?? quote, source);
}

/**
 * @param {Claim} claim
 * @param {Source} source
 */
export function claimView(claim, source) {
  const { status, kind, statement, sentence, reason, supports } = claim;
  // A validated observation is its quote, which need not be said twice.
  const isQuote = status === "validated" && kind === "observed" && !sentence;
  const quotes = supports.map((support) => supportView(support, source));
  return el("div", `claim ${status} ${isQuote ? "quoted" : ""}`,
    standing(claim),
    !isQuote && el("p", { className: "statement", dir: "auto" }, sentence ?? statement),
    reason && el("p", "reason", `${capital(reason)}.`),
    // The quotes of an unconfirmed sentence decide nothing.
    sentence && status === "proposed" ? fold("Closest passages", false, quotes) : quotes);
}
