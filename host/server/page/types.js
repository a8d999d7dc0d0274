// The replies of the API, as far as the page reads them. schemas/openapi.json has the rest.

/** @typedef {[number, number]} Span Bytes of a document, from and to. */

/**
 * @typedef {object} Origin
 * @property {string} where
 * @property {string} [doc_id]
 * @property {Span} [doc_span]
 * @property {string} [title]
 * @property {number} [page]
 * @property {string} [page_label]
 * @property {number} [slide]
 * @property {string} [sheet]
 * @property {{quote: string}[]} frame
 */

/** @typedef {Origin & {quote: string, sentence?: string, snippet_sha256?: string, asked?: string}} Support */
/** @typedef {Origin & {quote: string}} Place */

/**
 * @typedef {object} Claim
 * @property {"observed" | "derived" | "assumed"} kind
 * @property {"validated" | "proposed" | "rejected"} status
 * @property {string} statement
 * @property {"quote" | "words" | "tool" | "model"} [basis]
 * @property {Support[]} supports
 * @property {string} [sentence] of a given answer
 * @property {string} [reason]
 */

/**
 * @typedef {object} Result
 * @property {string} run_id
 * @property {string} mode
 * @property {string} outcome
 * @property {string} question
 * @property {string} [corpus]
 * @property {string} preset
 * @property {string} [verdict]
 * @property {string | null} answer
 * @property {string} notice
 * @property {{code: string, message: string}[]} doubts
 * @property {Place[]} closest
 * @property {Claim[]} claims
 * @property {(Origin & {text: string, standing?: string})[]} [hits]
 * @property {string} [output]
 * @property {{id: string, status: string}[]} checks
 * @property {{severity: string, message: string}[]} findings
 * @property {{documents: number}} summary
 */

/** @typedef {{text: string, marked?: boolean, strong?: boolean, emphasis?: boolean, code?: boolean, withdrawn?: boolean}} Piece */
/** @typedef {{span: Span, pieces: Piece[]}} Part */
/** @typedef {{kind: string, span: Span, level?: number, page?: number, slide?: number, sheet?: string, parts: Part[]}} Block */
/** @typedef {{doc_id: string, title?: string, size: number}} Title */
/** @typedef {Title & {marked: Span, shown: Span, blocks: Block[], has_pdf?: boolean, limited?: boolean}} Excerpt */

/**
 * @typedef {object} Contents
 * @property {string} digest
 * @property {number} total
 * @property {number} matching
 * @property {Title[]} documents
 * @property {string} [next]
 * @property {{path: string, reason: string, pages?: number[], detail?: string}[]} unread
 * @property {number} unread_total
 */

/**
 * @typedef {object} Server
 * @property {string[]} corpora
 * @property {string} [default_corpus]
 * @property {boolean} has_default_corpus
 * @property {string[]} presets
 * @property {string} default_preset
 * @property {boolean} export_corpus
 */

/**
 * @typedef {object} Listed A run in a list, which nothing has verified.
 * @property {string} run_id
 * @property {string} sealed_at
 * @property {string} mode
 * @property {string} outcome
 * @property {string} question
 * @property {string} [answer]
 * @property {string} [given_answer]
 * @property {string[]} sources
 * @property {string} [caller]
 * @property {string} [corpus_name]
 * @property {number} [entry]
 * @property {boolean} [damaged]
 */

/**
 * @typedef {object} Correction
 * @property {"wrong" | "unanswerable" | "passage"} kind
 * @property {string} run_id
 * @property {number} entry
 * @property {string} time
 * @property {string} caller
 * @property {string} question
 * @property {string} [doc_id]
 * @property {Span} [doc_span]
 * @property {string} [quote]
 */

export {};
