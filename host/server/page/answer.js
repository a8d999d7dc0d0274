// Lays out a run's result. The server has worded all that is said about it.

import { link } from "./address.js";
import { json } from "./api.js";
import { claimView } from "./claims.js";
import { correcting } from "./correct.js";
import { el, words } from "./dom.js";
import { count, shortID } from "./format.js";
import { icon } from "./icons.js";
import { quoteView } from "./quote.js";
import { byline, fold, note } from "./widgets.js";

/** @import { Content } from "./dom.js" */
/** @import { Result } from "./types.js" */

/**
 * @param {{question: string, corpus?: string, preset?: string}} asked
 * @param {Content} [remark]
 */
export const questionView = ({ question, corpus, preset }, remark) => el("header", {},
  el("h2", { className: "question", dir: "auto" }, question),
  byline(corpus && ["Corpus ", words(corpus)], preset && ["Preset ", words(preset)], remark));

/** @type {Record<string, [import("./widgets.js").Tone, string, string]>} */
const endings = {
  insufficient: ["plain", "No answer found", "Try the words that the documents would use, or another corpus."],
  failed: ["bad", "The run failed", "Ask again, or tell whoever runs this server."],
  interrupted: ["careful", "The run was stopped", "Ask again."],
};

/** @param {Result} result */
function endingView({ outcome, notice, findings, closest }) {
  const [tone, title, advice] = endings[outcome];
  const causes = findings.filter(({ severity }) => severity === "blocking" && outcome === "failed");
  return note(tone,
    el("strong", {}, title),
    el("p", {}, notice, " ", closest.length > 0 ? "The closest passages are below." : advice),
    causes.map(({ message }) => el("p", {}, message)));
}

/** @param {Result} result */
function sealView({ run_id, checks }) {
  const passed = checks.filter(({ status }) => status === "passed").length;
  return el("a", { className: `seal ${passed === checks.length ? "good" : "careful"}`, href: link(`runs/${run_id}`) },
    icon("seal"), el("span", {}, `Sealed record, ${passed} of ${count(checks.length, "check")} passed`), el("code", {}, shortID(run_id)));
}

/** @type {Record<string, [import("./widgets.js").Tone, string]>} */
const verdicts = {
  validated: ["good", "The documents support every sentence"],
  judged: ["careful", "Every sentence seems supported, though not all are proved"],
  rejected: ["bad", "Do not rely on this answer"],
  unchecked: ["careful", "Some of it could not be confirmed"],
};

/**
 * Returns the line that goes above the claims, unless they are simply the answer.
 * @param {Result} result
 */
function leadView(result) {
  const { verdict, outcome, notice, claims } = result;
  if (!verdict || outcome === "failed" || outcome === "interrupted") return outcome !== "answered" && endingView(result);
  const judged = verdict === "validated" && claims.some(({ basis }) => basis === "model");
  const [tone, title] = verdicts[judged ? "judged" : verdict];
  return note(tone, el("strong", {}, title), el("p", {}, notice));
}

/**
 * Returns what goes in an answer's card.
 * @param {Result} result
 */
export async function answerView(result) {
  const { run_id, mode, outcome, verdict, claims, closest, doubts, hits = [], summary } = result;
  const [{ quotes }, corrections] = await Promise.all([
    // Without their layout, the quotes are still shown as text.
    json(`runs/${run_id}/quotes`).catch(() => ({ quotes: [] })),
    mode === "ask" && summary.documents > 0 ? correcting(result) : null,
  ]);
  const source = { runID: run_id, quotes };
  const answered = outcome === "answered";
  // Of a given answer, every sentence is shown, whatever became of it.
  const shown = claims.filter(({ status, sentence }) => (verdict ? sentence : status === "validated"));
  const others = claims.filter((claim) => !shown.includes(claim));
  return [
    questionView(result, summary.documents > 0 && count(summary.documents, "document")),
    corrections?.made,
    leadView(result),
    ...shown.map((claim) => claimView(claim, source)),
    ...hits.map((hit) => quoteView(hit, hit.standing ?? hit.text, source)),
    result.output && el("pre", { tabIndex: 0 }, result.output),
    doubts.length > 0 && note("careful", doubts.map(({ message }) => el("p", {}, message))),
    answered && !verdict && el("p", "small", result.notice),
    el("div", "folds",
      fold(answered ? `Also close (${closest.length})` : "Closest passages", !answered, closest.map((place) => quoteView(place, place.quote, source))),
      fold(`Left out of the answer (${others.length})`, false, others.map((claim) => claimView(claim, source)))),
    el("footer", "row", sealView(result), corrections?.controls),
  ];
}
