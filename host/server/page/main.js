// Shows the view that the address names, to whoever is signed in.

import { current, link, viewChanged } from "./address.js";
import { tokenEvents } from "./api.js";
import { askView } from "./ask.js";
import { byID, el, fill } from "./dom.js";
import { historyView } from "./history.js";
import { problemView } from "./problems.js";
import { showReader } from "./reader.js";
import { runView } from "./run.js";
import { resume, setToken } from "./session.js";
import { signInView } from "./signin.js";
import { button, heading } from "./widgets.js";

/** @import { Address } from "./address.js" */
/** @import { Content } from "./dom.js" */

/** @type {Record<string, {title: string, show: (address: Address) => Content, under?: string}>} */
const views = {
  ask: { title: "Ask", show: askView },
  history: { title: "History", show: historyView },
  runs: { title: "Run", show: runView, under: "history" },
};

const lost = { title: "Not found", under: "", show: () => heading("There is no such page", el("a", { href: link("ask") }, "Ask a question")) };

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

/** @param {string} section */
function showMasthead(section) {
  const sections = Object.entries(views).filter(([, view]) => !view.under);
  fill(byID("nav"), sections.map(([name, { title }]) => el("a", { href: link(name), ariaCurrent: name === section ? "page" : null }, title)));
  fill(byID("caller"), button("Sign out", signOut, { look: "quiet" }));
}

/** @param {boolean} refused */
function askForToken(refused) {
  setToken("");
  showReader({});
  fill(byID("nav"));
  fill(byID("caller"));
  show("Sign in", signInView(refused, (token) => {
    setToken(token);
    route(true);
  }));
}

/** Loads the page anew, so that nothing of the session stays in its memory. */
function signOut() {
  sessionStorage.clear();
  location.replace(location.pathname);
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
  if (viewChanged() || afresh) {
    const [name] = address.path;
    const view = Object.hasOwn(views, name) ? views[name] : lost;
    showMasthead(view.under ?? name);
    show(view.title, view.show(address));
  }
  showReader(address.parameters);
}

tokenEvents.addEventListener("refused", () => askForToken(true));
addEventListener("hashchange", () => route(false));
route(true);
