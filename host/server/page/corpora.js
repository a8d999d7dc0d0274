// The operator's view of each corpus: what it holds, what it lacks, and where it fell short.

import { current, link } from "./address.js";
import { download, json } from "./api.js";
import { sayings, signature } from "./correct.js";
import { documentList, unreadList } from "./documents.js";
import { el, words } from "./dom.js";
import { filters, pager } from "./filters.js";
import { gist } from "./format.js";
import { action, later, loadInto, outcomeSlot } from "./loading.js";
import { runList } from "./runs.js";
import { corpora, session } from "./session.js";
import { empty, facts, heading, note, tabs } from "./widgets.js";

/** @import { Address, Parameters } from "./address.js" */
/** @import { Content } from "./dom.js" */
/** @import { Contents, Correction } from "./types.js" */

/** @param {string} corpus */
const pathOf = (corpus) => `corpora/${encodeURIComponent(corpus)}`;

/** @param {string} corpus */
function suiteView(corpus) {
  const outcome = outcomeSlot();
  async function save() {
    const name = `${corpus}-corrections.jsonl`;
    await download(name, `${pathOf(corpus)}/suite`);
    return note("good", el("strong", {}, `Saved as ${name}`),
      el("p", {}, "Run it with ", el("code", {}, `spanseal eval --suite ${name} --corpus ${session().server.corpora.includes(corpus) ? corpus : "PATH"}`), "."));
  }
  return el("div", "stack", el("div", "row spread",
    el("p", "small", "Each question whose right passage is known, or that has no answer, makes a case."),
    action("Export as a suite", outcome, save, "download")), outcome);
}

/** @param {Correction} correction */
function correctionRow(correction) {
  const { run_id, question, kind, quote, doc_id } = correction;
  return el("li", {}, el("div", {},
    el("a", { href: link(`runs/${run_id}`) }, words(question)),
    el("p", "gist", sayings[kind], doc_id && [" in ", words(doc_id)], quote && [": “", words(gist(quote)), "”"]),
    signature(correction)));
}

/** @type {Record<string, {title: string, search?: string, load: (corpus: string, parameters: Parameters) => Promise<Content>}>} */
const parts = {
  documents: {
    title: "Documents",
    search: "Find a document by its name",
    async load(corpus, { q, after }) {
      const contents = await json(`${pathOf(corpus)}/documents`, { query: { name: q, after } });
      return [documentList(contents, { in: pathOf(corpus) }), pager(contents.next)];
    },
  },
  unread: {
    title: "Not read",
    search: "Find a file by its name",
    load: async (corpus, { q }) => unreadList(await json(`${pathOf(corpus)}/documents`, { query: { name: q, limit: 200 } })),
  },
  unanswered: {
    title: "Unanswered",
    search: "Search the questions",
    async load(corpus, { q, after }) {
      const { runs, next } = await json("runs", { query: { corpus, outcome: "insufficient", q, after, limit: 25 } });
      return runs.length > 0 ? [runList(runs), pager(next)] : empty("No such question went unanswered.");
    },
  },
  corrections: {
    title: "Corrections",
    async load(corpus, { after }) {
      const { corrections, next } = await json(`${pathOf(corpus)}/corrections`, { query: { after, limit: 25 } });
      if (corrections.length === 0 && !next) return empty(after ? "There are no more." : "Nobody has corrected an answer.");
      return [suiteView(corpus), el("ul", "list", corrections.map(correctionRow)), pager(next)];
    },
  },
};

/** @param {string} corpus */
async function summaryView(corpus) {
  /** @type {Contents} */
  const { total, unread_total, digest } = await json(`${pathOf(corpus)}/documents`, { query: { limit: 1 } });
  return el("div", "card figures", facts({
    Documents: total.toLocaleString(),
    "Files not read in full": unread_total.toLocaleString(),
    Version: el("code", { title: digest }, digest.slice(0, 12)),
  }));
}

/** @param {Address} address */
export function corporaView({ parameters }) {
  const { corpusNames } = session();
  const corpus = parameters.corpus ?? corpora()[0]?.[1];
  if (!corpus) return [heading("Corpora"), empty("This server has no corpus.")];
  const show = Object.hasOwn(parts, parameters.show ?? "") ? String(parameters.show) : "documents";
  const { search, load } = parts[show];
  const list = el("div", "stack");
  const refresh = () => loadInto(list, () => load(corpus, current().parameters));
  refresh();
  return [
    heading("Corpora", "What each holds now, what could not be read, and where it fell short."),
    tabs("Corpus", "pills", corpusNames.map((name) => [name, link("corpora", { corpus: name, show }), name === corpus])),
    later(() => summaryView(corpus)),
    tabs("Part", "tabs", Object.entries(parts).map(([name, { title }]) => [title, link("corpora", { corpus, show: name }), name === show])),
    search && filters(refresh, el("input", { type: "search", name: "q", className: "search", dir: "auto", ariaLabel: search, placeholder: search })),
    list,
  ];
}
