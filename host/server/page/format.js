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

/** @param {number} bytes */
export const size = (bytes) => (bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`);

/**
 * Shortens a sealed line for a list, where a link's target would crowd out its words.
 * @param {string} line
 */
export const gist = (line) => line.replace(/\[([^[\]]+)\]\((?:[a-z]+:|[./#{])[^()]*\)/g, "$1");
