// Finding past questions and answers.

import { current, link } from "./address.js";
import { json } from "./api.js";
import { el, fill } from "./dom.js";
import { filters, pager, period } from "./filters.js";
import { loadInto } from "./loading.js";
import { outcomes, runList } from "./runs.js";
import { may, session } from "./session.js";
import { empty, field, heading, select } from "./widgets.js";

/** @import { Listed } from "./types.js" */
/** @typedef {{runs: Listed[], next?: string}} Page */

/** How often the list looks for runs that were made meanwhile, in milliseconds. */
const patience = 5000;

/** @returns {Promise<Page>} */
function fetchPage() {
  const { parameters } = current();
  const { q, outcome, corpus, caller, cites, after } = parameters;
  return json("runs", { query: { q, outcome, corpus, caller, cites, after, ...period(parameters), limit: 25 } });
}

/** @param {Page} page */
function pageView({ runs, next }) {
  if (runs.length > 0) return [runList(runs), pager(next)];
  if (Object.keys(current().parameters).length === 0) return empty("Nothing has been asked yet.");
  return empty("No run matches. ", el("a", { href: link("history") }, "Clear the search and the filters"));
}

function moreFilters() {
  const { outcome, corpus, caller, cites, from, to } = current().parameters;
  const inForce = [outcome, corpus, caller, cites, from, to].some(Boolean);
  return el("details", { open: inForce || matchMedia("(width >= 48rem)").matches },
    el("summary", {}, "Filters"),
    el("div", "fields",
      field("Outcome", select("outcome", [["", "Any"], ...Object.entries(outcomes).map(([value, [, label]]) => [value, label])])),
      field("Corpus", select("corpus", [["", "Any"], ...session().corpusNames.map((name) => [name, name])])),
      may("audit") && field("Caller", el("input", { name: "caller", dir: "auto", placeholder: "Anyone" })),
      field("From", el("input", { type: "date", name: "from" })),
      field("To", el("input", { type: "date", name: "to" })),
      field("Cited document", el("input", { name: "cites", dir: "auto", placeholder: "Its whole path" }))));
}

export function historyView() {
  const results = el("div", "stack");
  let shown = "";
  const search = () => loadInto(results, async () => {
    const page = await fetchPage();
    shown = JSON.stringify(page);
    return pageView(page);
  });

  /** Keeps the list up to date, but never moves it under somebody who is in it. */
  async function follow() {
    if (!results.isConnected) return clearInterval(timer);
    const address = location.hash;
    const page = document.hidden ? null : await fetchPage().catch(() => null);
    if (!page || address !== location.hash || JSON.stringify(page) === shown || results.matches(":focus-within, :hover")) return;
    shown = JSON.stringify(page);
    fill(results, pageView(page));
  }
  const timer = setInterval(follow, patience);
  search();
  return [
    heading("History", may("audit") ? "Everything that has been asked here." : "Everything that you have asked."),
    filters(search,
      el("input", { type: "search", name: "q", className: "search", dir: "auto", ariaLabel: "Search", placeholder: "Search questions, answers or a run's id" }),
      moreFilters()),
    results,
  ];
}
