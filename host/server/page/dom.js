// Everything enters the page through el, so text never becomes markup.

/** @typedef {Node | string | false | 0 | null | undefined} Leaf */
/** @typedef {Leaf | Leaf[] | Leaf[][]} Content What is false or absent is left out. */

/** Editors set a text's direction with these, which the page does itself. */
const directing = /[\u202a-\u202c\u2066-\u2069]/g;
const unseen = /[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202d\u202e]/g;
const rightToLeft = /[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/gu;

/**
 * Writes out the characters that could hide or reorder text, as a report does.
 * @param {string} text
 */
const visible = (text) => text.replace(directing, "").replace(unseen, (c) => `[U+${c.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}]`);

/**
 * Returns the direction of most letters. A browser would go by the first, and so
 * scramble Arabic that starts with a Latin name.
 * @param {string} text
 */
function direction(text) {
  const fromRight = text.match(rightToLeft)?.length ?? 0;
  if (fromRight === 0) return "auto";
  return 2 * fromRight > (text.match(/\p{L}/gu)?.length ?? 0) ? "rtl" : "ltr";
}

/**
 * Replaces what an element holds.
 * @param {Element} element
 * @param {...Content} content
 */
export function fill(element, ...content) {
  element.replaceChildren();
  for (const leaf of content.flat(2)) {
    if (leaf) element.append(typeof leaf === "string" ? visible(leaf) : leaf);
  }
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} [properties] or only its classes
 * @param {...Content} content
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, properties = {}, ...content) {
  const element = Object.assign(document.createElement(tag), typeof properties === "string" ? { className: properties } : properties);
  fill(element, ...content);
  if (element.dir === "auto") element.dir = direction(element.textContent);
  return element;
}

/**
 * Sets somebody's words apart, so that their direction does not disturb the line.
 * @param {string} text
 */
export const words = (text) => el("bdi", { dir: "auto" }, text);

/** @param {string} id of an element of index.html */
export const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Tells a screen reader of something that happened away from the focus.
 * @param {string} message
 */
export const announce = (message) => fill(byID("announcer"), message);
