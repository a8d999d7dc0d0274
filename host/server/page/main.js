// Shows the view that the address names, to whoever is signed in.

import { current, link, viewChanged } from "./address.js";
import { Problem, tokenEvents } from "./api.js";
import { askView } from "./ask.js";
import { auditView } from "./audit.js";
import { checkView } from "./check.js";
import { corporaView } from "./corpora.js";
import { announce, byID, el, fill, words } from "./dom.js";
import { historyView } from "./history.js";
import { problemView } from "./problems.js";
import { showReader } from "./reader.js";
import { runView } from "./run.js";
import { may, resume, session, setToken } from "./session.js";
import { signInView } from "./signin.js";
import { forgetThreads } from "./thread.js";
import { button, heading, tabs } from "./widgets.js";

/** @import { Address } from "./address.js" */
/** @import { Content } from "./dom.js" */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {import("./session.js").Right} needs
 * @property {(address: Address) => Content} show
 * @property {string} [under] the section that it belongs to, if it is not one itself
 */

/** @type {Map<string, View>} */
const views = new Map([
  ["ask", { title: "Ask", needs: "ask", show: askView }],
  ["check", { title: "Check", needs: "ask", show: checkView }],
  ["history", { title: "History", needs: "read", show: historyView }],
  ["corpora", { title: "Corpora", needs: "operate", show: corporaView }],
  ["audit", { title: "Audit", needs: "audit", show: auditView }],
  ["runs", { title: "Run", needs: "read", show: runView, under: "history" }],
]);

/**
 * @param {string} title
 * @param {Content} content
 */
function show(title, content) {
  const main = byID("main");
  document.title = `${title} · spanseal`;
  fill(main, content);
  scrollTo(0, 0);
  /** @type {HTMLElement | null} */ (main.querySelector("[autofocus]") ?? main.querySelector("h1"))?.focus({ preventScroll: true });
}

/** @param {Address} address */
function showView(address) {
  const sections = [...views].filter(([, { needs, under }]) => may(needs) && !under);
  const name = address.path[0] || sections[0][0];
  const view = views.get(name);
  fill(byID("sections"), tabs("Sections", "tabs", sections.map(([section, { title }]) => [title, link(section), section === (view?.under ?? name)])));
  fill(byID("caller"), el("span", { title: session().roles.join(", ") }, words(session().name)), button("Sign out", signOut, { look: "quiet" }));
  if (!view) return show("Not found", heading("There is no such page", "Check the address, or choose a section above."));
  show(view.title, may(view.needs) ? view.show(address) : [heading(view.title), problemView(new Problem({ code: "forbidden" }))]);
}

/** @param {boolean} refused */
function askForToken(refused) {
  setToken("");
  showReader({});
  announce("");
  fill(byID("sections"));
  fill(byID("caller"));
  show("Sign in", signInView(refused, (token) => {
    setToken(token);
    route(true);
  }));
}

function signOut() {
  forgetThreads();
  sessionStorage.clear();
  history.replaceState(null, "", location.pathname);
  askForToken(false);
}

/** Takes the token out of the link that `serve` prints, and reports whether there was one. */
function takeToken() {
  if (!location.hash.startsWith("#token=")) return false;
  // Here a plus is itself, and not a space.
  setToken(new URLSearchParams(location.hash.replaceAll("+", "%2B")).get("#token") ?? "");
  history.replaceState(null, "", location.pathname);
  return true;
}

/** @param {boolean} afresh shows the view anew even if it is on show */
async function route(afresh) {
  afresh = takeToken() || afresh;
  if (!sessionStorage.token) return askForToken(false);
  try {
    await resume();
  } catch (error) {
    if (!sessionStorage.token) return; // it was refused, and another has been asked for
    return show("Not available", el("div", "narrow stack", heading("Not available"), problemView(error, () => route(true))));
  }
  const address = current();
  if (viewChanged() || afresh) showView(address);
  showReader(address.parameters);
}

tokenEvents.addEventListener("refused", () => askForToken(true));
addEventListener("hashchange", () => route(false));
route(true);
