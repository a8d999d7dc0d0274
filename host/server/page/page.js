// The page is a client of the API like any other. All that the server says
// enters it through el, as text.

const $ = (id) => document.getElementById(id);

// Characters that could hide or reorder text are written out, as in a report.
const unseen = /[\0-\b\v\f\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const visible = (text) => text.replace(unseen, (c) => `[U+${c.codePointAt(0).toString(16).toUpperCase().padStart(4, "0")}]`);

function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter(Boolean).map((child) => (typeof child === "string" ? visible(child) : child)));
  return element;
}

const badge = (word, more = "") => el("span", { className: `badge ${word} ${more}` }, word.replaceAll("_", " "));
const short = (id) => id.slice("run_v1_".length).slice(0, 12);

async function api(path, body) {
  const response = await fetch(`v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { Authorization: `Bearer ${sessionStorage.token}`, ...(body && { "Content-Type": "application/json" }) },
    body: body && JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("the server cannot be reached")));
  if (response.ok) return response;
  if (response.status === 401) {
    lock();
    throw new Error("that is not this server's token");
  }
  const { detail, hint } = await response.json().catch(() => ({ detail: `the reply has the status ${response.status}` }));
  throw new Error(hint ? `${detail}: ${hint}` : detail);
}

const json = async (path, body) => (await api(path, body)).json();

// attempt returns a listener that shows any failure of work. Its button ignores
// a second press meanwhile, but keeps the focus.
function attempt(work, button) {
  return async (event) => {
    event?.preventDefault();
    if (button?.ariaDisabled) return;
    if (button) button.ariaDisabled = "true";
    $("problem").hidden = true;
    try {
      await work();
    } catch (error) {
      $("problem").replaceChildren(el("b", {}, "Error"), " ", visible(error.message));
      $("problem").hidden = false;
      $("problem").scrollIntoView({ block: "nearest" });
    } finally {
      if (button) button.ariaDisabled = null;
    }
  };
}

// Views

let unlocked = false;
let openRun = null;
let opener = null; // gets the focus back when the run is closed

function show(view, focus) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== view;
  $("lock").hidden = view === "locked";
  focus.focus();
}

function lock() {
  sessionStorage.removeItem("token");
  unlocked = false;
  for (const id of ["answer", "runs", "report", "verdict", "corpus", "preset"]) $(id).replaceChildren();
  $("question").value = "";
  show("locked", $("token"));
}

async function unlock() {
  const server = await json("server");
  const options = (names) => names.map((name) => el("option", { value: name }, name));
  const others = server.corpora.filter((name) => name !== server.default_corpus);
  $("corpus").replaceChildren(...(server.has_default_corpus ? [el("option", { value: "" }, server.default_corpus ?? "default")] : []), ...options(others));
  $("preset").replaceChildren(...options(server.presets));
  $("preset").value = server.default_preset;
  $("corpus").parentNode.hidden = server.corpora.length === 0;
  $("preset").parentNode.hidden = server.presets.length < 2;
  await listRuns();
  unlocked = true;
}

// route follows the fragment, which never reaches the server.
async function route() {
  const fragment = location.hash.slice(1);
  if (fragment.startsWith("token=")) {
    history.replaceState(null, "", location.pathname);
    sessionStorage.token = decodeURIComponent(fragment.slice("token=".length));
  }
  if (!sessionStorage.token) return lock();
  if (!unlocked) await unlock();
  if (!$("home").hidden) opener = document.activeElement;
  openRun = /^run_v1_[0-9a-f]{64}$/.test(fragment) ? fragment : null;
  document.title = openRun ? `Run ${short(openRun)} · spanseal` : "spanseal";
  $("report").replaceChildren();
  $("verdict").replaceChildren();
  if (openRun) return showReport(openRun);
  show("home", $("home").contains(opener) ? opener : $("question"));
}

// Asking

// inSentence shows a quote within its whole sentence, so that no "not" is lost.
function inSentence({ quote, sentence = quote }) {
  const at = sentence.indexOf(quote);
  return at < 0 ? sentence : [sentence.slice(0, at), el("mark", {}, quote), sentence.slice(at + quote.length)];
}

const whereView = ({ where }) => el("figcaption", { className: "small" }, el("bdi", {}, where));

function supportView(support, quoted) {
  return el("figure", {},
    !quoted && el("blockquote", {}, support.snippet_sha256 ? inSentence(support) : ["Not in the source: ", support.quote]),
    whereView(support));
}

// A validated observation is its first quote, which is then shown only once.
function claimView({ kind, status, statement, line, supports }) {
  const lead = line && kind === "observed" ? supports[0] : null;
  return el("div", { className: `claim ${status}` },
    el("p", { className: "statement" }, status !== "validated" && badge(status), kind === "assumed" && badge(kind),
      el("bdi", {}, lead?.sentence ? inSentence({ quote: lead.quote, sentence: line }) : line ?? statement)),
    supports.map((support) => supportView(support, support === lead)));
}

const placeView = (place) => el("figure", { className: "place" }, el("blockquote", { dir: "auto" }, place.line), whereView(place));
const noteView = (tone, label, message) => el("p", { className: `note ${tone}` }, el("b", {}, label), " ", message);

async function ask() {
  $("answer").replaceChildren(el("p", { className: "card about" }, "Looking…"));
  const request = { spec: { description: $("question").value }, corpus: $("corpus").value, preset: $("preset").value };
  const result = await json("runs", request).finally(() => $("answer").replaceChildren());
  if (!unlocked) return;
  $("answer").append(el("article", { className: `card result ${result.outcome}` },
    el("p", { className: "heading" }, badge(result.outcome, "solid"), el("a", { href: `#${result.run_id}` }, "Open the report")),
    !result.answer && el("p", { className: "statement" }, result.notice),
    result.claims.map(claimView),
    result.doubts.map(({ message }) => noteView("limiting", "doubt", message)),
    result.answer && el("p", { className: "small" }, result.notice),
    result.closest.length > 0 && el("h2", {}, result.answer ? "Also close" : "Closest passages"),
    result.closest.map(placeView),
    result.findings.map(({ severity, message }) => noteView(severity, severity, message))));
  await listRuns();
}

// Listing

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
let nextPage;
let listings = 0;

function runView({ run_id, outcome, question, sealed_at }) {
  return el("li", {}, el("a", { href: `#${run_id}` },
    badge(outcome || "unknown"), el("bdi", {}, question.slice(0, 300)),
    el("time", { dateTime: sealed_at }, clock.format(new Date(sealed_at))), el("code", {}, short(run_id))));
}

async function listRuns(after = "") {
  const listing = ++listings;
  const page = await json(`runs?${new URLSearchParams({ limit: 20, outcome: $("outcome").value, after })}`);
  if (listing !== listings || !sessionStorage.token) return;
  const rows = page.runs.map(runView);
  $("runs")[after ? "append" : "replaceChildren"](...rows);
  if (after) rows[0]?.firstChild.focus();
  nextPage = page.next;
  $("more").hidden = !nextPage;
  $("no-runs").hidden = $("runs").childElementCount > 0;
}

// One run

let reportURL;

async function showReport(id) {
  show("run", $("back"));
  const html = await (await api(`runs/${id}/report`)).text();
  if (id !== openRun) return;
  URL.revokeObjectURL(reportURL);
  reportURL = URL.createObjectURL(new Blob([html.replace("<style>", () => `<style nonce="${$("style").nonce}">`)], { type: "text/html" }));
  // No script runs in the frame. It keeps the origin so that its own links work.
  const frame = el("iframe", { sandbox: "allow-same-origin", title: `Report of run ${short(id)}`, src: reportURL });
  frame.addEventListener("load", () => frame.contentDocument.addEventListener("keydown", shortcut));
  $("report").replaceChildren(frame);
}

const shown = { verify: "The record is whole, and each citation matches its source.", replay: "Its modules gave the same results again." };

async function audit(depth) {
  const id = openRun;
  $("verdict").replaceChildren();
  const { verdict, reasons = [shown[depth]], not_reexecuted: outside } = await json(`runs/${id}/${depth}`, {});
  const caveat = depth === "replay" && outside > 0 && ` Calls outside the sandbox, taken as recorded: ${outside}.`;
  if (id === openRun) $("verdict").replaceChildren(el("span", {}, badge(verdict), " ", reasons[0], caveat));
}

async function download() {
  const id = openRun;
  const href = URL.createObjectURL(await (await api(`runs/${id}/export`)).blob());
  el("a", { href, download: `run-${short(id)}.zip` }).click();
  URL.revokeObjectURL(href);
}

// Keys and buttons

function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
  const row = event.target.closest("#runs li");
  const neighbour = { ArrowDown: row?.nextSibling, ArrowUp: row?.previousSibling }[event.key];
  if (neighbour) neighbour.firstChild.focus();
  else if (event.key === "/" && !$("home").hidden) $("question").focus();
  else if (event.key === "Escape" && openRun) location.hash = "";
  else return;
  event.preventDefault();
}

$("unlock").addEventListener("submit", attempt(() => {
  sessionStorage.token = $("token").value.trim();
  $("token").value = "";
  return route();
}));
$("lock").addEventListener("click", attempt(lock));
$("ask").addEventListener("submit", attempt(ask, $("send")));
$("outcome").addEventListener("change", attempt(() => listRuns()));
$("more").addEventListener("click", attempt(() => listRuns(nextPage), $("more")));
$("verify").addEventListener("click", attempt(() => audit("verify"), $("verify")));
$("replay").addEventListener("click", attempt(() => audit("replay"), $("replay")));
$("export").addEventListener("click", attempt(download, $("export")));
addEventListener("keydown", shortcut);
addEventListener("hashchange", attempt(route));
attempt(route)();
