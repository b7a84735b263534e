// Signing in with a key.

import { get } from "../core/api.js";
import { Problem } from "../core/problems.js";
import { go, href, route } from "../core/route.js";
import { beginSession, groupsOf, isPrefix, session } from "../core/session.js";
import { brand } from "../ui/brand.js";
import { field, submitButton } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { problemNote, submitting } from "../ui/states.js";

async function signIn(key) {
  // The browser would refuse to send it, in words that do not help.
  if (!/^[ -~]+$/.test(key)) {
    throw new Problem("unauthenticated", "That is not a key: it is blank or holds a character that no key has.");
  }
  const credential = await get("credential", {}, { key, group: "" });
  const groups = groupsOf(credential);
  if (!route.group && groups.length === 1 && !isPrefix(groups[0])) go(href("", {}, groups[0]), { replace: true });
  beginSession(key, credential);
}

/** After a reload. Resolves to the problem, if the tab's key does not work now. */
export async function resumeSession() {
  if (session.key) return signIn(session.key).catch((problem) => problem);
}

export function signInScreen(problem) {
  const key = h("input", { type: "password", required: true, autocomplete: "off", "data-start": true });
  const outcome = h("div", null, problem && problemNote(problem));
  const onsubmit = submitting(() => signIn(key.value.trim()), outcome);
  return h(
    "main.gate",
    null,
    brand(),
    h(
      "form.card.stack",
      { onsubmit },
      h("h1", null, "Sign in"),
      h("p.muted", null, "See what your agents remember, and decide what they may rely on."),
      field("API key or token", key),
      outcome,
      submitButton("Sign in"),
    ),
    h(
      "p.hint",
      null,
      "First time here? Use ",
      h("code", null, "MEMORY_ADMIN_KEY"),
      ", or the key in the file that the service named when it started. It is kept in this tab only.",
    ),
  );
}
