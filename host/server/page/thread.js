// A thread has a card for each asking, newest first. So several may be under way,
// and none is mistaken for the answer to another.

import { answerView, questionView } from "./answer.js";
import { json, Problem } from "./api.js";
import { announce, el, fill } from "./dom.js";
import { gist } from "./format.js";
import { waiting } from "./loading.js";
import { problemView } from "./problems.js";
import { session } from "./session.js";
import { button } from "./widgets.js";

/** @import { Result } from "./types.js" */

/**
 * @typedef {object} Asking
 * @property {string} question
 * @property {string} [corpus]
 * @property {string} [preset]
 * @property {object} [body] of the request, until there is a run
 * @property {string} [runID]
 */

/** How many cards there are at most. Older ones are in History. */
const most = 10;

/** The tab keeps a thread's questions and run ids. Answers are fetched, and so verified, anew. */
class Thread {
  element = el("div", "thread");
  /** @type {Asking[]} */
  #askings;
  #key;
  #route;

  /**
   * @param {string} key
   * @param {string} route that makes a run
   */
  constructor(key, route) {
    this.#key = key;
    this.#route = route;
    this.#askings = JSON.parse(sessionStorage.getItem(key) ?? "[]");
    for (const asking of this.#askings.toReversed()) {
      if (asking.runID) this.#load(asking, this.#newCard());
      else this.#fail(asking, this.#newCard(), new Problem({ code: "reloaded" }));
    }
  }

  /** @param {Asking} asking */
  add(asking) {
    this.#askings = [asking, ...this.#askings].slice(0, most);
    this.#load(asking, this.#newCard());
    this.element.children[most]?.remove();
    this.#keep();
  }

  /** An answer may come after its caller has signed out. */
  #isKept() {
    return threads.get(this.#key) === this;
  }

  #keep() {
    if (this.#isKept()) sessionStorage.setItem(this.#key, JSON.stringify(this.#askings));
  }

  #newCard() {
    const card = el("article", "card answer");
    this.element.prepend(card);
    return card;
  }

  /**
   * Shows an asking's run, and makes it first if there is none.
   * @param {Asking} asking
   * @param {HTMLElement} card
   */
  async #load(asking, card) {
    const { runID, body } = asking;
    const stop = new AbortController();
    fill(card, questionView(asking),
      el("div", "row", waiting(runID ? "Verifying the record…" : "Reading the documents…"), button("Cancel", () => stop.abort())));
    try {
      /** @type {Result} */
      const result = await json(runID ? `runs/${runID}` : this.#route, { body, signal: stop.signal });
      // A stored run does not know the name of its corpus.
      Object.assign(asking, { runID: result.run_id, corpus: result.corpus ?? asking.corpus, body: undefined });
      this.#keep();
      fill(card, await answerView({ ...result, corpus: asking.corpus }));
      if (!runID && this.#isKept()) announce(gist((!result.verdict && result.answer) || result.notice));
    } catch (error) {
      this.#fail(asking, card, error);
    }
  }

  /**
   * @param {Asking} asking
   * @param {HTMLElement} card
   * @param {unknown} error
   */
  #fail(asking, card, error) {
    fill(card, questionView(asking), problemView(error, () => this.#load(asking, card)));
  }
}

/** @type {Map<string, Thread>} */
const threads = new Map();

export const forgetThreads = () => threads.clear();

/**
 * Returns the caller's own thread, which goes on while other views are shown.
 * @param {"runs" | "checks"} route
 */
export function threadOf(route) {
  const key = `${route} of ${session().name}`;
  const thread = threads.get(key) ?? new Thread(key, route);
  threads.set(key, thread);
  return thread;
}
