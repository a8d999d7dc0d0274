// The API words a refusal for a program's author. These are for whoever reads the page.

import { Problem } from "./api.js";
import { el } from "./dom.js";
import { button, note } from "./widgets.js";

/** @typedef {[happened: string, advice: string, passes?: "passes"]} Wording */

/** @type {Wording} */
const crowded = ["The server is busy", "Wait a moment, and try again.", "passes"];
/** @type {Wording} */
const noCorpus = ["Those documents are not on offer", "The server's corpora may have changed. Reload the page, and choose again."];

/** @type {Record<string, Wording>} */
const wordings = {
  unreachable: ["The server cannot be reached", "It may have stopped, or your connection may be down.", "passes"],
  stopping: ["The server is stopping", "Try again once it is back.", "passes"],
  cancelled: ["You stopped waiting", "If the server had begun, its answer will be in History.", "passes"],
  reloaded: ["The page was reloaded before the answer came", "If the server had begun, its answer will be in History.", "passes"],
  busy: crowded,
  rate_limited: crowded,
  unauthorized: ["Your token was not accepted", "Sign in, and try again.", "passes"],
  forbidden: ["Your role does not allow this", "Whoever runs this server can change that."],
  no_such_run: ["There is no such run", "It may have been removed, or be someone else's. Check the address, or search History."],
  ambiguous_run: ["Several runs start with that id", "Add more of it to the address."],
  damaged: ["This record is damaged", "Its files have changed since it was sealed, so nothing in it is shown. Tell whoever runs this server."],
  no_such_document: ["That document is not there", "Check the address. The corpus may have changed since the link was made."],
  corpus_withheld: ["Your role does not show this", "You can read the passages that a run retrieved, but not the rest of its documents."],
  corpus_erased: ["This run's documents are no longer kept", "They were erased when one was withdrawn. The quotations in the record still verify."],
  no_such_span: ["The document has no such place", "Check the address. The document may have changed since the link was made."],
  no_corpus: ["There are no documents to search", "Choose a corpus, or ask whoever runs this server to add one."],
  no_such_corpus: noCorpus,
  no_such_preset: ["That preset is not on offer", "Reload the page, and choose again."],
  corpus_unreadable: ["The documents cannot be read just now", "Tell whoever runs this server.", "passes"],
  repeats_context: ["Nothing was exported", "A check in this run repeated the text next to a passage. Choose an export that includes that text."],
  holds_hidden: ["Nothing was exported", "A file holds an excluded attachment or blacked-out text. Export without the documents, or ask whoever runs this server."],
  no_cases: ["Nothing was exported", "No correction says what is right yet. Open one, and point at the right passage."],
  empty_log: ["Nothing was exported", "The log has no entries yet."],
  no_citer: ["That preset cannot check an answer", "Choose another."],
  too_large: ["That is more text than the server takes", "Shorten it, and try again."],
  disk_full: ["The server's disk is full", "Nothing was recorded. Tell whoever runs this server.", "passes"],
};

/** @type {Wording} */
const fault = ["Something went wrong on the server", "Try again, or tell whoever runs it.", "passes"];

/**
 * @param {unknown} error
 * @returns {Wording}
 */
function wordingOf(error) {
  if (!(error instanceof Problem)) {
    console.error(error);
    return ["The page could not show this", "Try again, or reload the page.", "passes"];
  }
  if (error.code.startsWith("invalid_")) return ["That cannot be used", `The server says: ${error.message}.`];
  return wordings[error.code] ?? fault;
}

/**
 * Says what happened and what to do.
 * @param {unknown} error
 * @param {() => void} [retry] is offered if the trouble may pass
 */
export function problemView(error, retry) {
  const [happened, advice, passes] = wordingOf(error);
  const { code = "", requestID = "" } = error instanceof Problem ? error : {};
  const view = note(["cancelled", "reloaded"].includes(code) ? "plain" : "bad",
    el("strong", {}, happened),
    el("p", {}, advice, /tell whoever/i.test(advice) && requestID && [" Give them the reference ", el("code", {}, requestID), "."]),
    passes && retry && button("Try again", retry));
  view.role = "alert";
  view.classList.add("problem");
  return view;
}
