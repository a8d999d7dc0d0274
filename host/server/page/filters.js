// Filters and pages of a list. Both live in the address, so any list can be linked to.

import { current, link, remember } from "./address.js";
import { el } from "./dom.js";
import { form } from "./widgets.js";

/** @import { Parameters } from "./address.js" */
/** @import { Content } from "./dom.js" */

/** How long typing must pause before a list follows it, in milliseconds. */
const pause = 200;

/**
 * Returns a form whose named controls start as the address says, and change it.
 * @param {() => void} changed is called after each change
 * @param {...Content} content
 */
export function filters(changed, ...content) {
  let timer = 0;
  function apply() {
    clearTimeout(timer);
    if (!element.isConnected) return;
    remember({ ...current().parameters, after: "", ...Object.fromEntries(controls.map(({ name, value }) => [name, value])) });
    changed();
  }
  const element = form("filters", apply, ...content);
  const controls = /** @type {HTMLInputElement[]} */ ([...element.querySelectorAll("[name]")]);
  for (const control of controls) {
    const value = current().parameters[control.name] ?? "";
    // A filter that is in force must show, even if it is not on offer.
    if (control instanceof HTMLSelectElement && ![...control.options].some((option) => option.value === value)) control.append(el("option", {}, value));
    control.value = value;
  }
  element.role = "search";
  element.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, pause);
  });
  return element;
}

/**
 * Returns the links to the first page and the next.
 * @param {string | number} [next]
 */
export function pager(next) {
  const { path, parameters } = current();
  /** @type {(label: string, after: string) => Node} */
  const to = (label, after) => el("a", { className: "button", href: link(path.join("/"), { ...parameters, after }) }, label);
  return el("div", "row centred", parameters.after && to("First page", ""), next ? to("Next page", String(next)) : null);
}

/**
 * Turns days, both included and in the reader's own time zone, into the API's instants.
 * @param {Parameters} parameters
 */
export function period({ from, to }) {
  /** @type {(day: string | undefined, later: number) => string | undefined} */
  const midnight = (day, later) => {
    const date = new Date(`${day}T00:00`);
    date.setDate(date.getDate() + later);
    // The server says what is wrong with a day that is none.
    return day && (date.toJSON() ?? day);
  };
  return { since: midnight(from, 0), until: midnight(to, 1) };
}
