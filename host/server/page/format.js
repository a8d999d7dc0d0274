// Numbers, times and ids, as people read them.

import { el } from "./dom.js";

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

/** @param {string} instant */
export const time = (instant) => el("time", { dateTime: instant, title: instant, dir: "auto" }, clock.format(new Date(instant)));

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun, plural = `${noun}s`) => `${n.toLocaleString()} ${n === 1 ? noun : plural}`;

/** @param {string} runID */
export const shortID = (runID) => runID.replace("run_v1_", "").slice(0, 12);

/** @param {string} text */
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
