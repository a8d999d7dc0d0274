// Lays out the blocks of an excerpt as headings, lists and tables.

import { el } from "./dom.js";

/** @import { Block, Part, Piece, Span } from "./types.js" */
/** @typedef {(span: Span, content: (Node | string)[]) => Node} Pick Makes a sentence or a row one to choose. */

/** @param {Piece} piece */
function pieceView({ text, withdrawn, code, emphasis, strong, marked }) {
  if (withdrawn) return el("small", { className: "withdrawn", title: "Text here is struck out or commented out" }, "withdrawn");
  let view = el(code ? "code" : "span", {}, text);
  if (emphasis) view = el("em", {}, view);
  if (strong) view = el("strong", {}, view);
  return marked ? el("mark", {}, view) : view;
}

/**
 * @param {Part[]} parts
 * @param {Pick} [pick]
 */
export function partsView(parts, pick) {
  return parts.flatMap(({ span, pieces }) => {
    const content = pieces.map(pieceView);
    return pick && pieces.some(({ text }) => text.trim()) ? [pick(span, content)] : content;
  });
}

/**
 * Notes where a block starts, so that the reader can find it again.
 * @template {HTMLElement} View
 * @param {Block} block
 * @param {View} view
 */
function placed({ span }, view) {
  view.dataset.at = String(span[0]);
  return view;
}

/**
 * @param {Block[]} rows
 * @param {Pick} [pick]
 */
function tableView(rows, pick) {
  /** @param {Block} row */
  function rowView(row) {
    const cells = row.parts.map((cell) => partsView([cell]));
    const first = cells.findIndex((cell) => cell.length > 0);
    if (row.kind === "table_head") return cells.map((cell) => el(cell.length > 0 ? "th" : "td", {}, cell));
    return cells.map((cell, column) => el("td", {}, pick && column === first ? pick(row.span, cell) : cell));
  }
  /** @param {string} kind */
  const all = (kind) => rows.filter((row) => row.kind === kind).map((row) => placed(row, el("tr", {}, rowView(row))));
  return el("div", { className: "table", tabIndex: 0, role: "group", ariaLabel: "Table", dir: "auto" },
    el("table", {}, el("thead", {}, all("table_head")), el("tbody", {}, all("row"))));
}

/** An item keeps its own number in its text, and then needs no bullet. */
const numbered = /^(\(?(\d{1,3}|[a-z]|[ivxl]+)[.)]|\d+(\.\d+)+\.?|[•◦▪–-])\s/i;

/**
 * @param {Block} block
 * @param {Pick} [pick]
 */
function blockView(block, pick) {
  const { kind, level = 0, parts } = block;
  if (kind === "heading") {
    // The page's own headings are of rank 1 and 2.
    const tag = /** @type {"h3"} */ (`h${Math.min(level + 2, 6)}`);
    return placed(block, el(tag, { dir: "auto" }, partsView(parts)));
  }
  const view = kind === "code"
    ? el("pre", { tabIndex: 0, dir: "ltr" }, partsView(parts, pick))
    : el(kind === "item" ? "li" : "p", { className: `kind-${kind}`, dir: "auto" }, partsView(parts, pick));
  view.classList.toggle("numbered", numbered.test(view.textContent));
  view.style.setProperty("--depth", String(level));
  return placed(block, view);
}

/**
 * @param {Block[]} group the rows of a table, the items of a list, or one other block
 * @param {Pick} [pick]
 * @returns {HTMLElement}
 */
function groupView(group, pick) {
  const [{ kind }] = group;
  if (kind === "row" || kind === "table_head") return tableView(group, pick);
  if (kind === "item") return el("ul", {}, group.map((item) => blockView(item, pick)));
  return blockView(group[0], pick);
}

/**
 * Ranks headings from 1 with no gaps, as a screen reader expects.
 * @param {Block[]} blocks
 */
function ranked(blocks) {
  /** @type {number[]} */
  let open = [];
  return blocks.map((block) => {
    const { kind, level = 0 } = block;
    if (kind !== "heading") return block;
    open = [...open.filter((above) => above < level), level];
    return { ...block, level: open.length };
  });
}

/** @param {Block} [block] */
const pageOf = (block) => (block?.page && `Page ${block.page}`) || (block?.slide && `Slide ${block.slide}`) || block?.sheet;

/**
 * Reports whether a block goes on with the list or the table of the one before.
 * @param {Block} before
 * @param {Block} block
 */
function continues(before, { kind }) {
  if (kind === "row") return before.kind === "row" || before.kind === "table_head";
  return (kind === "item" || kind === "table_head") && before.kind === kind;
}

/**
 * @param {Block[]} blocks
 * @param {{pick?: Pick, pages?: boolean}} options pages marks where each page starts
 */
export function blocksView(blocks, { pick, pages } = {}) {
  /** @type {Block[][]} */
  const groups = [];
  ranked(blocks).forEach((block, i) => {
    if (i > 0 && continues(blocks[i - 1], block)) groups[groups.length - 1].push(block);
    else groups.push([block]);
  });
  return groups.flatMap((group, i) => {
    const page = pageOf(group[0]);
    return [pages && page !== pageOf(groups[i - 1]?.[0]) && el("p", "page", page), groupView(group, pick)];
  });
}
