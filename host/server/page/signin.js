import { el } from "./dom.js";
import { field, form, heading, note, submit } from "./widgets.js";

/**
 * Asks for a token.
 * @param {boolean} refused whether the last one was
 * @param {(token: string) => void} signIn
 */
export function signInView(refused, signIn) {
  const token = el("input", { type: "password", name: "token", required: true, autofocus: true, autocomplete: "current-password" });
  return el("div", "narrow stack",
    heading("Sign in", "Paste your token. It is kept in this tab only."),
    refused && el("div", { role: "alert" }, note("bad",
      el("strong", {}, "That token was not accepted"),
      el("p", {}, "It may be cut short, expired or revoked. Ask whoever runs this server for a new one."))),
    form("card stack", () => signIn(token.value.trim()), field("Token", token), submit("Sign in")));
}
