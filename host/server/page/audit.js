// Auditing: the state of the log, and a period's stale answers and export.

import { current, link } from "./address.js";
import { download, json, saveAs } from "./api.js";
import { el, fill, words } from "./dom.js";
import { exportChoice, saved } from "./export.js";
import { filters, period } from "./filters.js";
import { capital, count, shortID, time } from "./format.js";
import { action, later, outcomeSlot } from "./loading.js";
import { staleView } from "./recheck.js";
import { button, facts, field, fold, heading, note, panel } from "./widgets.js";

/** @typedef {{origin: string, size: number, root: string, note: string, stamped_at?: string}} Checkpoint */
/** @typedef {{size: number, checkpoint: Checkpoint | null, exports: boolean}} State */
/** @typedef {{index: number, time: string, event: string, caller: string, run_id?: string, subject?: string}} Entry */

const latestEntries = 20;

/** @param {State} state */
function signing({ size, checkpoint, exports }) {
  if (!checkpoint) {
    const remedy = exports ? "This server signs it on a schedule." : ["Its operator can start this server with ", el("code", {}, "--checkpoint-key"), "."];
    return note("careful", el("strong", {}, "The log has not been signed"), el("p", {}, "Until it is, a change to it cannot be shown. ", remedy));
  }
  if (checkpoint.size > size) return note("bad", el("strong", {}, "The log is shorter than its last checkpoint"), el("p", {}, "Entries that were signed are gone."));
  return note("plain",
    el("strong", {}, checkpoint.size === size ? "The last checkpoint covers every entry" : `${count(size - checkpoint.size, "entry", "entries")} since the last checkpoint`),
    el("p", {}, "This page does not verify it. Keep a copy: with it, a later export shows whether history was rewritten."));
}

/** @param {Entry[]} entries */
function entryTable(entries) {
  /** @param {Entry} entry */
  const cells = ({ index, time: when, event, caller, run_id, subject = "" }) => [
    String(index), time(when), capital(event.replaceAll("_", " ")), words(caller),
    // A withdrawal names its document only by a salted digest.
    run_id ? el("a", { href: link(`runs/${run_id}`) }, el("code", {}, shortID(run_id))) : words(event === "withdrawn" ? "a document" : subject),
  ];
  return el("div", { className: "table entries", tabIndex: 0, role: "group", ariaLabel: "Entries" }, el("table", {},
    el("thead", {}, el("tr", {}, ["Entry", "Time", "Event", "Caller", "About"].map((name) => el("th", {}, name)))),
    el("tbody", {}, entries.toReversed().map((entry) => el("tr", {}, cells(entry).map((cell) => el("td", {}, cell)))))));
}

/** @param {State} state */
async function logView(state) {
  const { size, checkpoint } = state;
  const { entries } = await json("log", { query: { from: Math.max(size - latestEntries, 0), limit: latestEntries } });
  const keep = () => checkpoint && saveAs(`checkpoint-${checkpoint.size}.txt`, new Blob([checkpoint.note]));
  return panel("The log",
    el("div", "figures", facts({
      Entries: size.toLocaleString(),
      "At the last checkpoint": checkpoint?.size.toLocaleString(),
      Root: checkpoint && el("code", { title: checkpoint.root }, checkpoint.root.slice(0, 12)),
      "Time-stamped": checkpoint?.stamped_at && time(checkpoint.stamped_at),
    })),
    signing(state),
    checkpoint && el("div", "row", button("Save the checkpoint", keep, { symbol: "download" })),
    el("div", "folds", fold("Latest entries", false, entries.length > 0 ? [entryTable(entries)] : [])));
}

/** @param {State} state */
function periodExport({ exports }) {
  const title = "Export the period";
  if (!exports) return panel(title, note("plain", "This server has no key to sign an export. Its operator can make one with ", el("code", {}, "spanseal export --key"), "."));
  const { choice, query } = exportChoice();
  const outcome = outcomeSlot();
  async function save() {
    const { from, to } = current().parameters;
    const name = `period-${from ?? "start"}-to-${to ?? "now"}.zip`;
    await download(name, "log/export", { query: { ...period({ from, to }), ...query() } });
    return saved(name, " --key KEY.pub");
  }
  return panel(title,
    el("p", {}, "Every entry and run of the period, with a signed proof that none is missing."),
    choice, el("div", "row", action("Export", outcome, save, "download")), outcome);
}

async function load() {
  /** @type {State} */
  const state = await json("log/state");
  const tools = el("div", "stack");
  // What was found for one period must not stay under another.
  const reset = () => fill(tools, staleView(), periodExport(state));
  reset();
  return [
    await logView(state),
    el("div", "row spread period",
      el("div", {}, el("h2", {}, "A period"), el("p", "small", "Both days count. Leave one empty for no limit.")),
      filters(reset, el("div", "fields", field("From", el("input", { type: "date", name: "from" })), field("To", el("input", { type: "date", name: "to" }))))),
    tools,
  ];
}

export const auditView = () => [heading("Audit", "Who asked what and when, and whether the answers still hold."), later(load)];
