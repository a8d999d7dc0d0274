// The small parts that every view is made of.

import { el, words } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Content } from "./dom.js" */
/** @import { Icon } from "./icons.js" */
/** @typedef {"good" | "careful" | "bad" | "plain"} Tone */

/** @type {Record<Tone, Icon>} */
const symbols = { good: "check", careful: "warning", bad: "warning", plain: "none" };

/**
 * @param {Tone} tone
 * @param {string} label
 */
export const badge = (tone, label) => el("span", `badge ${tone}`, icon(symbols[tone]), label);

/**
 * @param {Tone} tone
 * @param {...Content} content
 */
export const note = (tone, ...content) => el("div", `note ${tone}`, icon(symbols[tone]), el("div", {}, ...content));

/**
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {{symbol?: Icon, look?: "primary" | "quiet" | ""}} options
 */
export const button = (label, onclick, { symbol, look = "" } = {}) =>
  el("button", { type: "button", className: look, onclick: () => onclick() }, symbol && icon(symbol), label);

/** @param {string} label */
export const submit = (label) => el("button", "primary", label);

/**
 * @param {string} className
 * @param {() => unknown} submitted
 * @param {...Content} content
 */
export function form(className, submitted, ...content) {
  const element = el("form", className, ...content);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    submitted();
  });
  return element;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export const field = (label, control) => el("label", "field", el("span", {}, label), control);

/**
 * @param {string} name
 * @param {string[][]} options each a value and its label
 * @param {string} [chosen]
 */
export const select = (name, options, chosen) =>
  el("select", { name }, options.map(([value, label]) => el("option", { value, selected: value === chosen }, label)));

/**
 * Returns a radio button with a line that explains it.
 * @param {Partial<HTMLInputElement>} input
 * @param {string} label
 * @param {string} explanation
 */
export const option = (input, label, explanation) =>
  el("label", "option", el("input", { type: "radio", ...input }), el("span", {}, el("strong", {}, label), el("small", {}, explanation)));

/**
 * @param {Content} title
 * @param {Content} [introduction]
 */
export const heading = (title, introduction) => el("header", "heading", el("h1", { tabIndex: -1 }, title), introduction && el("p", {}, introduction));

/**
 * @param {string} title
 * @param {...Content} content
 */
export const panel = (title, ...content) => el("section", "card stack", el("h2", {}, title), ...content);

/**
 * Lists the named values that are present.
 * @param {Record<string, Content>} values
 */
export const facts = (values) => el("dl", "facts",
  Object.entries(values).map(([name, value]) => Boolean(value) && el("div", {}, el("dt", {}, name), el("dd", {}, value))));

/**
 * Returns a line of small remarks with dots between them.
 * @param {...Content} remarks
 */
export const byline = (...remarks) => el("p", "byline", remarks.map((remark) => Boolean(remark) && el("span", {}, remark)));

/** @param {...Content} content */
export const empty = (...content) => el("p", "empty", ...content);

/**
 * Returns items under a line that opens and closes them, if there are any.
 * @param {string} summary
 * @param {boolean} open
 * @param {Content[]} items
 */
export const fold = (summary, open, items) => items.length > 0 && el("details", { open }, el("summary", {}, summary), el("div", "stack", ...items));

/**
 * @param {string} label
 * @param {"tabs" | "pills"} look
 * @param {[title: string, href: string, isCurrent: boolean][]} links
 */
export const tabs = (label, look, links) => el("nav", { className: look, ariaLabel: label },
  links.map(([title, href, isCurrent]) => el("a", { href, ariaCurrent: isCurrent ? "page" : null }, words(title))));
