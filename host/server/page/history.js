// Finding past runs.

import { link } from "./address.js";
import { json } from "./api.js";
import { el } from "./dom.js";
import { time } from "./format.js";
import { later } from "./loading.js";
import { outcomeBadge } from "./outcomes.js";
import { pagedList } from "./paging.js";
import { byline, empty, heading } from "./widgets.js";

/** @param {import("./types.js").Listed} run */
const rowView = ({ run_id, question, outcome, sealed_at }) => el("li", {},
  el("div", {}, el("a", { href: link(`runs/${run_id}`), dir: "auto" }, question), byline(time(sealed_at))), outcomeBadge(outcome));

export function historyView() {
  /** @param {string} after */
  async function page(after) {
    const { runs, next } = await json("runs", { query: { limit: 25, after } });
    return { rows: runs.map(rowView), next };
  }
  return [heading("History"), later(() => pagedList(page, empty("Nothing has been asked yet.")))];
}
