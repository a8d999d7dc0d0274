// Lays out a run's result. The server has worded all that is said about it.

import { link } from "./address.js";
import { json } from "./api.js";
import { el, words } from "./dom.js";
import { count, shortID } from "./format.js";
import { icon } from "./icons.js";
import { quoteView } from "./quote.js";
import { badge, byline, fold, note } from "./widgets.js";

/** @import { Content } from "./dom.js" */
/** @import { Source } from "./quote.js" */
/** @import { Claim, Result, Support } from "./types.js" */

/**
 * @param {{question: string, corpus?: string, preset: string}} asked
 * @param {...Content} remarks
 */
export const questionView = ({ question, corpus, preset }, ...remarks) => el("header", {},
  el("h2", { className: "question", dir: "auto" }, question),
  byline(corpus && ["Corpus ", words(corpus)], preset && ["Preset ", words(preset)], ...remarks));

const bases = {
  quote: "Exact quotation",
  words: "Proved by the source's words",
  tool: "Worked out by a tool",
  model: "Judged by a model, not proved",
};

/** @param {Claim} claim */
function standing({ status, kind, basis }) {
  if (status === "rejected") return badge("bad", "Rejected");
  if (status === "proposed") return badge("careful", kind === "assumed" ? "Assumed" : "Not checked");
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
function claimView(claim, source) {
  // A validated observation is its quote, which need not be said twice.
  const isQuote = claim.status === "validated" && claim.kind === "observed";
  return el("div", `claim ${claim.status} ${isQuote ? "quoted" : ""}`,
    standing(claim),
    !isQuote && el("p", { className: "statement", dir: "auto" }, claim.statement),
    claim.supports.map((support) => supportView(support, source)));
}

/** @type {Record<string, [import("./widgets.js").Tone, string, string]>} */
const endings = {
  insufficient: ["plain", "No answer found", "Try the words that the documents would use, or another corpus."],
  failed: ["bad", "The run failed", "Ask again, or tell whoever runs this server."],
  interrupted: ["careful", "The run was stopped", "Ask again."],
};

/** @param {Result} result */
function endingView({ outcome, notice, findings, closest }) {
  const [tone, title, advice] = endings[outcome];
  const causes = findings.filter(({ severity }) => severity === "blocking" && outcome !== "insufficient");
  return note(tone,
    el("strong", {}, title),
    el("p", {}, notice, " ", closest.length > 0 ? "The closest passages are below." : advice),
    causes.map(({ message }) => el("p", {}, message)));
}

/** @param {Result} result */
function sealView({ run_id, checks }) {
  const passed = checks.filter(({ status }) => status === "passed").length;
  return el("a", { className: "seal", href: link(`runs/${run_id}`) },
    icon("seal"), el("span", {}, `Sealed record, ${passed} of ${count(checks.length, "check")} passed`), el("code", {}, shortID(run_id)));
}

/**
 * Returns what goes in an answer's card.
 * @param {Result} result
 * @param {...Content} remarks go under the question
 */
export async function answerView(result, ...remarks) {
  const { run_id, outcome, claims, closest, doubts, hits = [], summary } = result;
  // Without the quotes' layout, they are still shown as text.
  const { quotes } = await json(`runs/${run_id}/quotes`).catch(() => ({ quotes: [] }));
  const source = { runID: run_id, quotes };
  const answered = outcome === "answered";
  const validated = claims.filter(({ status }) => status === "validated");
  const others = claims.filter(({ status }) => status !== "validated");
  return [
    questionView(result, summary.documents > 0 && count(summary.documents, "document"), ...remarks),
    !answered && endingView(result),
    ...validated.map((claim) => claimView(claim, source)),
    ...hits.map((hit) => quoteView(hit, hit.standing ?? hit.text, source)),
    result.output && el("pre", { tabIndex: 0 }, result.output),
    ...doubts.map(({ message }) => note("careful", el("p", {}, message))),
    answered && el("p", "small", result.notice),
    el("div", "folds",
      fold(answered ? `Also close (${closest.length})` : "Closest passages", !answered, closest.map((place) => quoteView(place, place.quote, source))),
      fold(`Left out of the answer (${others.length})`, false, others.map((claim) => claimView(claim, source)))),
    el("footer", "row", sealView(result)),
  ];
}
