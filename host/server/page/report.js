// Frames a run's report, which is a page of its own.

import { link } from "./address.js";
import { download, request } from "./api.js";
import { el } from "./dom.js";
import { shortID } from "./format.js";
import { action, later, outcomeSlot } from "./loading.js";
import { heading } from "./widgets.js";

/** @param {string} id */
async function frame(id) {
  const html = await (await request(`runs/${id}/report`)).text();
  // The frame inherits this page's policy, so its style borrows the nonce.
  const { nonce } = /** @type {HTMLElement} */ (document.querySelector("[nonce]"));
  const src = URL.createObjectURL(new Blob([html.replace("<style>", () => `<style nonce="${nonce}">`)], { type: "text/html" }));
  addEventListener("hashchange", () => URL.revokeObjectURL(src), { once: true });
  const view = el("iframe", { title: `Report of run ${shortID(id)}` });
  // No script runs in it. It keeps the origin so that its own links work.
  view.sandbox.add("allow-same-origin");
  view.src = src;
  return view;
}

/** @param {string} id */
export function reportView(id) {
  const outcome = outcomeSlot();
  const save = () => download(`run-${shortID(id)}.html`, `runs/${id}/report`).then(() => null);
  return el("div", "report stack",
    el("div", "row spread",
      heading("Report", el("a", { href: link(`runs/${id}`) }, `Back to run ${shortID(id)}`)),
      action("Save the report", outcome, save, "download")),
    outcome, later(() => frame(id)));
}
