import { badge } from "./widgets.js";

/** @type {Record<string, [import("./widgets.js").Tone, string]>} */
export const outcomes = {
  answered: ["good", "Answered"],
  insufficient: ["plain", "No answer"],
  failed: ["bad", "Failed"],
  interrupted: ["careful", "Interrupted"],
};

/** @param {string} outcome */
export const outcomeBadge = (outcome) => badge(...(outcomes[outcome] ?? ["careful", "Unknown"]));
