// Whatever waits for the server shows its own progress and its own failure, so
// nothing stale is ever left in view.

import { el, fill } from "./dom.js";
import { problemView } from "./problems.js";
import { button } from "./widgets.js";

/** @import { Content } from "./dom.js" */
/** @import { Icon } from "./icons.js" */

export const waiting = (message = "Loading…") => el("p", "waiting", message);

/** @type {WeakMap<Element, object>} */
const latest = new WeakMap();

/**
 * Fills a slot with what load gives. A later load of the same slot wins.
 * @param {HTMLElement} slot
 * @param {() => Promise<Content>} load
 * @param {string} [message] is shown meanwhile
 */
export async function loadInto(slot, load, message) {
  const turn = {};
  latest.set(slot, turn);
  fill(slot, waiting(message));
  const content = await load().catch((error) => problemView(error, () => loadInto(slot, load, message)));
  if (latest.get(slot) === turn) fill(slot, content);
}

/**
 * Returns a slot that fills itself.
 * @param {() => Promise<Content>} load
 */
export function later(load) {
  const slot = el("div", "stack");
  loadInto(slot, load);
  return slot;
}

/** Returns a slot for the outcome of an action, which a screen reader speaks. */
export const outcomeSlot = () => el("div", { className: "stack", role: "status" });

/**
 * Returns a button whose outcome appears in a slot.
 * @param {string} label
 * @param {HTMLElement} slot
 * @param {() => Promise<Content>} work
 * @param {Icon} [symbol]
 */
export const action = (label, slot, work, symbol) => button(label, () => loadInto(slot, work, "Working…"), { symbol });
