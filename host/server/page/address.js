// The address holds the page's state: #/VIEW/ARGUMENT?PARAMETERS. It is all in the
// fragment, which never reaches the server or its log.

/** @typedef {Record<string, string | undefined>} Parameters */
/** @typedef {{path: string[], parameters: Parameters}} Address */

/**
 * What the reader shows, over any view.
 * @typedef {object} Opened
 * @property {string} [in] whose documents, as in "runs/ID" or "corpora/NAME"
 * @property {string} [doc]
 * @property {string} [at] a span, as in "120-180"
 * @property {string} [point] is set while the right passage is being chosen
 */

/** @type {Opened} */
const closed = { in: "", doc: "", at: "", point: "" };

/** @returns {Address} */
export function current() {
  const [, path, query] = /** @type {RegExpExecArray} */ (/^#?\/?([^?]*)\??(.*)$/.exec(location.hash));
  // A run's id, or the start of one, may stand alone.
  const parts = /^(run_v1_)?[0-9a-f]{6,64}$/.test(path) ? ["runs", path] : path.split("/");
  return { path: parts, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/**
 * @param {string} path
 * @param {Parameters} parameters less those that are empty
 */
export function link(path, parameters = {}) {
  const given = /** @type {string[][]} */ (Object.entries(parameters).filter(([, value]) => value));
  return given.length > 0 ? `#/${path}?${new URLSearchParams(given)}` : `#/${path}`;
}

/**
 * Returns the present address with the reader open at a place, or else closed.
 * @param {Opened} opened
 */
export function withReader(opened = {}) {
  const { path, parameters } = current();
  return link(path.join("/"), { ...parameters, ...closed, ...opened });
}

/** The address of the view that is on show. */
let shown = "";

/** Reports whether the address now names another view than it last did. */
export function viewChanged() {
  const before = shown;
  shown = withReader();
  return shown !== before;
}

/**
 * Puts a view's own state in the address, without showing the view anew.
 * @param {Parameters} parameters
 */
export function remember(parameters) {
  shown = link(current().path.join("/"), parameters);
  history.replaceState(null, "", shown);
}
